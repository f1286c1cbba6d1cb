#include "report/html/timeline_tables.h"

#include <fmt/core.h>

#include "format/commands.h"
#include "report/common/text.h"
#include "report/trace/field_text.h"
#include "sync/hazards/party_table.h"

namespace barrier::report {
namespace {

Touch touch_on(const Objects& objects, BufferId buffer, ByteRange bytes, ImageId image,
               const ImageRange& range) {
    if (image != ImageId::None) {
        return {.resource = object_id(image),
                .part = range_text(objects.get(image), range).erase(0, 1)};
    }
    const bool is_whole = buffer == BufferId::None || bytes.size == objects.get(buffer).size;
    return {.resource = object_id(buffer), .part = is_whole ? "" : bytes_text(bytes)};
}

std::string masks_text(Stage stages, Access access) {
    return to_string(stages) + (any(access) ? " (" + to_string(access) + ')' : "");
}

std::string resource_description(const Record* record) {
    if (const auto* image = std::get_if<Image>(record)) {
        return fmt::format("{}x{} {}, {}, {}", image->extent.width, image->extent.height,
                           to_string(image->format), counted(image->mips, "mip"),
                           counted(image->layers, "layer"));
    }
    const auto* buffer = std::get_if<Buffer>(record);
    return buffer == nullptr ? "" : counted(buffer->size, "byte");
}

} // namespace

Touch touch_of(const Objects& objects, const sync::Use& use) {
    Touch touch = touch_on(objects, use.buffer, use.bytes, use.image, use.range);
    touch.mode = !use.writes ? TouchMode::Read
                 : use.reads ? TouchMode::ReadWrite
                             : TouchMode::Write;
    touch.scope = masks_text(use.stage, use.access);
    touch.scope += use.grade == sync::Grade::Possible ? ", possibly" : "";
    touch.layout = use.image == ImageId::None ? "" : to_string(use.layout);
    return touch;
}

Touch touch_of(const Objects& objects, const Dependency& dependency) {
    Touch touch =
        touch_on(objects, dependency.buffer, dependency.bytes, dependency.image, dependency.range);
    touch.mode = TouchMode::Barrier;
    touch.scope = masks_text(dependency.src_stages, dependency.src_access) + " → " +
                  masks_text(dependency.dst_stages, dependency.dst_access);
    if (is_transition(dependency)) {
        touch.mode = TouchMode::Transition;
        touch.old_layout = to_string(dependency.old_layout);
        touch.layout = to_string(dependency.new_layout);
    }
    return touch;
}

std::uint32_t RowTable::number(const Row& row) {
    std::string key(reinterpret_cast<const char*>(row.data()), row.size() * sizeof row[0]);
    const auto [entry, is_new] = numbers_.try_emplace(std::move(key), rows_.size());
    if (is_new) {
        rows_.push_back(row);
    }
    return entry->second;
}

Json RowTable::json() const {
    return Json::array(rows_, [](const Row& row) { return Json::array(row); });
}

TimelineTables::TimelineTables() { text(""); }

std::uint32_t TimelineTables::text(const std::string& text) {
    const auto [entry, is_new] = text_numbers_.try_emplace(text, texts_.size());
    if (is_new) {
        texts_.push_back(text);
    }
    return entry->second;
}

std::uint32_t TimelineTables::actor(const sync::Party& party) {
    return parties_.number(
        {text(party.what), text(party.label), text(party.pipeline),
         text(party.stack.empty() ? "" : sync::frame_text(party.stack.front()))});
}

std::uint32_t TimelineTables::touch(const Objects& objects, const Touch& touch) {
    return touches_.number({resource(objects, touch.resource), raw(touch.mode), text(touch.part),
                            text(touch.scope), text(touch.layout), text(touch.old_layout)});
}

void TimelineTables::rename(const Rename& rename) {
    if (const auto found = resource_numbers_.find(rename.object);
        found != resource_numbers_.end() && !rename.name.empty()) {
        resources_[found->second].name = rename.name;
    }
}

std::uint32_t TimelineTables::resource(const Objects& objects, ObjectId id) {
    const auto [entry, is_new] = resource_numbers_.try_emplace(id, resources_.size());
    if (is_new) {
        resources_.push_back({objects.name(id), resource_description(objects.find_record(id))});
    }
    return entry->second;
}

std::uint32_t TimelineTables::resource_in(std::uint32_t list, const std::string& name) const {
    for (const std::uint32_t touch : lists_[list]) {
        if (const std::uint32_t resource = touches_[touch][0]; resources_[resource].name == name) {
            return resource;
        }
    }
    return 0;
}

void TimelineTables::add_to(Json& page) const {
    const auto resource_json = [](const Resource& resource) {
        return Json::object(
            {{"name", printable(resource.name)}, {"description", resource.description}});
    };
    page.set("texts", Json::array(texts_, printable));
    page.set("resources", Json::array(resources_, resource_json));
    page.set("actors", parties_.json()).set("touches", touches_.json()).set("lists", lists_.json());
}

} // namespace barrier::report
