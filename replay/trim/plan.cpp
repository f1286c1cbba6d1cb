#include "replay/trim/plan.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/error.h"
#include "format/formats.h"
#include "format/reflect.h"
#include "platform/paths.h"
#include "sync/cut/needs.h"

namespace barrier::replay {
namespace {

constexpr std::uint64_t largest_piece = 64 << 20;

void plan_fetches(TrimPlan& plan, BufferId buffer, const std::vector<ByteRange>& ranges) {
    for (const ByteRange& range : ranges) {
        for (std::uint64_t done = 0; done < range.size; done += largest_piece) {
            const ByteRange piece{range.offset + done, std::min(range.size - done, largest_piece)};
            plan.fetches.push_back({.buffer = buffer, .ranges = {piece}});
        }
    }
}

void plan_fetches(TrimPlan& plan, const sync::NeedsAfterCut& needs, const Image& image,
                  const Objects& objects) {
    for (const sync::ImagePart& part : sync::image_parts(image, whole_range(image))) {
        if (!needs.parts.contains(sync::shared_part(plan.state.twins, part)) ||
            plan.state.layout(image, part) == Layout::Undefined) {
            continue;
        }
        if (image.samples > 1) {
            plan.lost_image = objects.name(image.id);
            return;
        }
        const auto [id, aspect, mip, layer] = part;
        plan.fetches.push_back({.image = id, .layers = {aspect, mip, layer, 1}});
    }
}

void keep_with_all_it_names(ObjectId id, const Objects& objects, std::set<ObjectId>& kept) {
    kept.insert(id);
    for (const ObjectId named : references(*objects.find_record(id))) {
        keep_with_all_it_names(named, objects, kept);
    }
}

/// What such a call did lasts past the cut, and no replay can fetch it.
void note_unsupported(const Record& record, std::set<std::string>& names) {
    if (const auto* call = std::get_if<Unsupported>(&record)) {
        names.insert(call->name);
    } else if (const auto* list = std::get_if<CommandList>(&record)) {
        for (const Command& command : list->commands) {
            if (const auto* recorded = std::get_if<Unsupported>(&command.op)) {
                names.insert(recorded->name);
            }
        }
    }
}

/// Reads up to the cut, and returns the kept objects that are alive there, in their order.
std::vector<ObjectId> read_early_objects(TrimPlan& plan, const sync::NeedsAfterCut& needs,
                                         CutReader& reader) {
    const Objects& objects = reader.trace.objects();
    sync::LastBuilds builds;
    std::unordered_map<ObjectId, std::uint64_t> alive;
    for (std::uint64_t position = 0; const Record* record = reader.next_before(); ++position) {
        builds.add(*record, objects);
        if (const ObjectId id = defined_id(*record); id != ObjectId::None) {
            alive[id] = position;
        } else if (const auto* retire = std::get_if<Retire>(record)) {
            for (const ObjectId dead : retire->objects) {
                alive.erase(dead);
            }
        }
    }
    plan.rebuilds =
        builds.rebuilds(needs.structures, objects, [&] { return sync::new_id(plan.last_id); });
    for (const StructureId structure : plan.rebuilds.structures) {
        keep_with_all_it_names(object_id(structure), objects, *plan.kept);
    }
    std::vector<ObjectId> ids;
    std::copy_if(plan.kept->begin(), plan.kept->end(), std::back_inserter(ids),
                 [&](ObjectId id) { return alive.contains(id); });
    std::sort(ids.begin(), ids.end(), [&](ObjectId a, ObjectId b) { return alive[a] < alive[b]; });
    return ids;
}

void plan_early_objects(TrimPlan& plan, const sync::NeedsAfterCut& needs,
                        const std::filesystem::path& input) {
    CutReader reader(input, plan.cut);
    const Objects& objects = reader.trace.objects();
    std::set<ImageId> fetched_twins;
    for (const ObjectId id : read_early_objects(plan, needs, reader)) {
        const Record& record = plan.early.emplace_back(*objects.find_record(id));
        if (const auto* buffer = std::get_if<Buffer>(&record)) {
            plan_fetches(plan, buffer->id, needs.bytes_of(buffer->id));
        } else if (const auto* image = std::get_if<Image>(&record);
                   image != nullptr &&
                   fetched_twins.insert(plan.state.twins.first_of(image->id)).second) {
            plan_fetches(plan, needs, *image, objects);
        } else if (const auto* pool = std::get_if<QueryPool>(&record);
                   pool != nullptr && needs.queries.contains(pool->id)) {
            const std::vector<ByteRange>& waited_for = needs.queries.at(pool->id).needed;
            if (!waited_for.empty() && measures_structures(pool->type)) {
                refuse_cut(input, plan.cut, objects.name(id),
                           "has a structure's size from before that, which is copied");
            }
            for (const ByteRange& range : waited_for) {
                plan.queries[pool->id].assign(span_of(range));
            }
        }
    }
    for (const Buffer& inputs : plan.rebuilds.inputs) {
        plan.early.emplace_back(inputs);
        plan_fetches(plan, inputs.id, {{0, inputs.size}});
    }
}

} // namespace

void refuse_cut(const std::filesystem::path& input, const Cut& cut, std::string_view object,
                std::string_view cause) {
    throw BadInput(fmt::format("{}: can't cut before {}: \"{}\" {}", platform::to_utf8(input),
                               cut.first, object, cause));
}

TrimPlan plan_trim(const std::filesystem::path& input, const TrimRange& range) {
    TrimPlan plan;
    plan.cut = find_cut(input, range);
    CutReader reader(input, plan.cut);
    const Objects& objects = reader.trace.objects();
    plan.info = reader.trace.info();
    plan.info.first_frame = plan.cut.first_frame;
    const auto note_id = [&](const Record& record) {
        const std::uint32_t id = raw(defined_id(record));
        plan.last_id = id <= INT32_MAX ? std::max(plan.last_id, id) : plan.last_id;
    };
    sync::NeedsAfterCut needs(objects);
    std::set<std::string> unsupported;
    while (const Record* record = reader.next_before()) {
        note_id(*record);
        plan.state.add(*record, objects);
        needs.skip(*record);
        note_unsupported(*record, unsupported);
    }
    for (const std::string& name : unsupported) {
        plan.early.emplace_back(Unsupported{name});
    }
    while (const Record* record = reader.next_kept()) {
        note_id(*record);
        plan.state.twins.take(*record);
        needs.add(*record);
    }
    needs.finish();
    plan.kept = std::move(needs.named);
    plan_early_objects(plan, needs, input);
    return plan;
}

} // namespace barrier::replay
