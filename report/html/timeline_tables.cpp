#include "report/html/timeline_tables.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/commands.h"
#include "format/formats.h"
#include "report/common/text.h"
#include "report/trace/field_text.h"
#include "sync/hazards/party_table.h"

namespace barrier::report {
namespace {

Touch touch_on(const Objects& objects, BufferId buffer, ByteRange bytes, ImageId image,
               const ImageRange& range) {
    if (image != ImageId::None) {
        return {.resource = object_id(image),
                .part = range_text(objects.get(image), range).erase(0, 1),
                .range = range};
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

Json subresources_json(const Image& image) {
    Json aspects = Json::array();
    for_each_flag(aspects_of(image.format), [&](Aspect aspect) {
        aspects.push(Json::array().push(raw(aspect)).push(to_string(aspect)));
    });
    return Json::object({{"aspects", aspects},
                         {"mips", image.mips},
                         {"layers", image.layers},
                         {"initial_layout", to_string(image.initial_layout)}});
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
    RowTable::Row row{text(party.what), text(party.label), text(party.pipeline),
                      static_cast<std::uint32_t>(party.wrappers)};
    for (const StackFrame& frame : party.stack) {
        row.insert(row.end(), {text(sync::frame_text(frame)), text(frame.function)});
        if (frame.function == "main") {
            break;
        }
    }
    const std::uint32_t number = actors_.number(row);
    if (number == parties_.size()) {
        parties_.push_back(party);
    }
    return number;
}

std::uint32_t TimelineTables::touch(const Objects& objects, const Touch& touch) {
    const ImageRange& range = touch.range;
    return touches_.number({resource(objects, touch.resource), raw(touch.mode), text(touch.part),
                            text(touch.scope), text(touch.layout), text(touch.old_layout),
                            raw(range.aspects), range.first_mip, range.mips, range.first_layer,
                            range.layers});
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
        const Record* record = objects.find_record(id);
        const auto* image = std::get_if<Image>(record);
        resources_.push_back({id, objects.name(id), resource_description(record),
                              image != nullptr ? std::optional(*image) : std::nullopt});
    }
    return entry->second;
}

std::uint32_t TimelineTables::resource_number(ObjectId id) const {
    const auto found = resource_numbers_.find(id);
    return found == resource_numbers_.end() ? 0 : found->second;
}

bool TimelineTables::has_resource(std::uint32_t list, std::uint32_t resource) const {
    return std::ranges::any_of(lists_[list],
                               [&](std::uint32_t touch) { return touches_[touch][0] == resource; });
}

void TimelineTables::add_to(Json& page) const {
    std::unordered_map<std::string, std::size_t> bearers;
    for (const Resource& resource : resources_) {
        ++bearers[resource.name];
    }
    const auto resource_json = [&](const Resource& resource) {
        const std::string id =
            bearers[resource.name] > 1 ? fmt::format(" #{}", raw(resource.id)) : "";
        return Json::object(
            {{"name", printable(resource.name) + id},
             {"description", resource.description},
             {"image", resource.image ? subresources_json(*resource.image) : Json()}});
    };
    page.set("texts", Json::array(texts_, printable));
    page.set("resources", Json::array(resources_, resource_json));
    page.set("actors", actors_.json()).set("touches", touches_.json()).set("lists", lists_.json());
}

} // namespace barrier::report
