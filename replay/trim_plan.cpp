#include "replay/trim_plan.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/error.h"
#include "format/formats.h"
#include "format/reflect.h"
#include "replay/trim_needs.h"

namespace barrier {
namespace {

constexpr std::uint64_t largest_piece = 64 << 20;

void plan_fetches(TrimPlan& plan, const NeedsAfterCut& needs, const Record& record) {
    if (const auto* buffer = std::get_if<Buffer>(&record);
        buffer != nullptr && needs.bytes.contains(buffer->id)) {
        for (const ByteRange& range : needs.bytes.at(buffer->id)) {
            for (std::uint64_t done = 0; done < range.size; done += largest_piece) {
                const ByteRange piece{range.offset + done,
                                      std::min(range.size - done, largest_piece)};
                plan.fetches.push_back({.buffer = buffer->id, .ranges = {piece}});
            }
        }
    } else if (const auto* image = std::get_if<Image>(&record)) {
        for (const ImagePart& part : image_parts(*image, whole_range(*image))) {
            if (needs.parts.contains(part) &&
                plan.state.layout(*image, part) != Layout::Undefined) {
                const auto [id, aspect, mip, layer] = part;
                plan.fetches.push_back({.image = id, .layers = {aspect, mip, layer, 1}});
            }
        }
    }
}

void collect_early_objects(TrimPlan& plan, const NeedsAfterCut& needs,
                           const std::filesystem::path& input) {
    CutReader reader(input, plan.cut);
    std::vector<ObjectId> ids;
    while (const Record* record = reader.next_before()) {
        if (plan.kept.contains(defined_id(*record))) {
            ids.push_back(defined_id(*record));
        } else if (const auto* retire = std::get_if<Retire>(record)) {
            // An id that died before the cut may be defined again.
            for (const ObjectId id : retire->objects) {
                if (plan.kept.contains(id)) {
                    std::erase(ids, id);
                }
            }
        }
    }
    const Objects& objects = reader.trace.objects();
    for (const ObjectId id : ids) {
        const auto refuse = [&](std::string_view cause) {
            throw BadInput(fmt::format("{}: can't cut before {}: \"{}\" {}", input.string(),
                                       plan.cut.first, objects.name(id), cause));
        };
        if (const auto lost = needs.lost.find(id); lost != needs.lost.end()) {
            refuse(lost->second);
        }
        const Record& record = plan.early.emplace_back(*objects.find_record(id));
        const std::size_t fetches = plan.fetches.size();
        plan_fetches(plan, needs, record);
        const auto* image = std::get_if<Image>(&record);
        if (image != nullptr && image->samples > 1 && plan.fetches.size() > fetches) {
            refuse("is multisampled, and its contents come from before that");
        }
    }
}

} // namespace

TrimPlan plan_trim(const std::filesystem::path& input, const TrimRange& range) {
    TrimPlan plan{find_cut(input, range)};
    CutReader reader(input, plan.cut);
    const Objects& objects = reader.trace.objects();
    plan.info = reader.trace.info();
    const auto note_id = [&](const Record& record) {
        const std::uint32_t id = raw(defined_id(record));
        plan.last_id = id <= INT32_MAX ? std::max(plan.last_id, id) : plan.last_id;
    };
    while (const Record* record = reader.next_before()) {
        note_id(*record);
        plan.state.add(*record, objects);
    }
    NeedsAfterCut needs(objects);
    while (const Record* record = reader.next_kept()) {
        note_id(*record);
        needs.add(*record);
    }
    needs.finish();
    plan.kept = std::move(needs.named);
    collect_early_objects(plan, needs, input);
    return plan;
}

} // namespace barrier
