#include "sync/hazards/party_table.h"

#include <fmt/core.h>

#include "format/commands.h"

namespace barrier::sync {
namespace {

/// Says more than the command's name where its fields tell what made the access.
const char* words_for(const Operation& op) {
    const char* const name = traits(op).name;
    return std::visit(Overloaded{[&](const Barrier& barrier) {
                                     return barrier.origin == BarrierOrigin::Call ? name
                                            : barrier.origin == BarrierOrigin::RenderPass
                                                ? "render pass"
                                                : "engine's barrier";
                                 },
                                 [](const BeginPass&) { return "load operation"; },
                                 [](const EndPass&) { return "store operation"; },
                                 [&](const BuildStructure& build) {
                                     return build.src == StructureId::None ? name
                                                                           : "structure update";
                                 },
                                 [&](const CopyStructure& copy) {
                                     return copy.compact ? "structure compaction" : name;
                                 },
                                 [&](const auto&) { return name; }},
                      op);
}

PartyKind party_kind(const Operation& op) {
    const auto* barrier = std::get_if<Barrier>(&op);
    return barrier == nullptr                             ? PartyKind::Work
           : barrier->origin == BarrierOrigin::Call       ? PartyKind::BarrierCall
           : barrier->origin == BarrierOrigin::RenderPass ? PartyKind::RenderPassBarrier
                                                          : PartyKind::EngineBarrier;
}

const char* words_for(const Record& record) {
    return std::visit(Overloaded{[](const Submission&) { return "submission"; },
                                 [](const HostWrite&) { return "host write"; },
                                 [](const HostImageWrite&) { return "host write"; },
                                 [](const HostWait&) { return "host wait"; },
                                 [](const HostSignal&) { return "host signal"; },
                                 [](const HostSetEvent& change) {
                                     return change.set ? "host's event set" : "host's event reset";
                                 },
                                 [](const Acquire&) { return "acquire"; },
                                 [](const Present&) { return "present"; },
                                 [](const Output&) { return "host read"; },
                                 [](const auto&) { return "call"; }},
                      record);
}

template <class T>
concept HasSite = requires(T record) {
    record.site;
};

} // namespace

std::size_t PartyTable::KeyHash::operator()(const Key& key) const {
    constexpr std::size_t odd = 0x9e3779b97f4a7c15;
    const std::size_t start = std::hash<const char*>()(key.what);
    return ((start * odd + raw(key.site)) * odd + raw(key.pipeline)) * odd + key.label;
}

PartyId PartyTable::of(const Command& command, QueueId queue) {
    std::vector<std::uint32_t>& open = open_labels_[queue];
    PipelineId pipeline{};
    if (const Bindings* bindings = bindings_of(command.op)) {
        pipeline = bindings->pipeline;
    } else if (const auto* label = std::get_if<BeginLabel>(&command.op)) {
        const auto [entry, is_new] = label_numbers_.try_emplace(label->name, labels_.size());
        if (is_new) {
            labels_.push_back(label->name);
        }
        open.push_back(entry->second);
        return PartyId::None;
    } else if (std::holds_alternative<EndLabel>(command.op) && !open.empty()) {
        open.pop_back();
        return PartyId::None;
    }
    return intern({words_for(command.op), command.site, pipeline, open.empty() ? 0 : open.back(),
                   party_kind(command.op), queue});
}

PartyId PartyTable::of(const Record& record) {
    const CallSiteId site = std::visit(
        []<class T>(const T& event) {
            if constexpr (HasSite<T>) {
                return event.site;
            }
            return CallSiteId::None;
        },
        record);
    return intern({words_for(record), site, {}, 0, PartyKind::Work, {}});
}

PartyId PartyTable::intern(const Key& key) {
    auto& recent = recent_[raw(key.site) % recent_slots];
    if (recent.first != key) {
        recent = {key, find_or_add(key)};
    }
    return recent.second;
}

PartyId PartyTable::find_or_add(const Key& key) {
    if (const auto found = by_key_.find(key); found != by_key_.end()) {
        return found->second;
    }
    Party party{.what = key.what, .label = labels_[key.label], .kind = key.kind};
    if (key.pipeline != PipelineId::None) {
        party.pipeline = objects_.name(key.pipeline);
    }
    if (const CallSite* site = objects_.find(key.site)) {
        party.stack = site->frames;
    }
    party.queue = key.queue != QueueId::None ? objects_.name(key.queue) : "";
    // A site that was retired and defined again is still the same site.
    std::string content =
        fmt::format("{}\n{}\n{}\n{}", party.what, key.label, party.pipeline, party.queue);
    for (const StackFrame& frame : party.stack) {
        content += '\n' + frame_text(frame);
    }
    const auto [entry, is_new] =
        by_content_.try_emplace(std::move(content), static_cast<PartyId>(parties_.size()));
    if (is_new) {
        parties_.push_back(std::move(party));
    }
    return by_key_[key] = entry->second;
}

Party PartyTable::party(const Origin& origin) const {
    Party party = parties_[raw(origin.party)];
    party.place = {origin.serial, origin.command};
    party.queue = open_labels_.size() > 1 ? party.queue : "";
    return party;
}

std::string frame_text(const StackFrame& frame) {
    if (!frame.file.empty()) {
        return fmt::format("{}:{}", frame.file, frame.line);
    }
    return fmt::format("{}+{:#x}", frame.module.substr(frame.module.find_last_of("/\\") + 1),
                       frame.offset);
}

std::string place_text(const Party& party) {
    if (!party.stack.empty()) {
        return frame_text(*party.site());
    }
    return party.place.serial == 0 ? "host"
                                   : fmt::format("submission {}, command {}", party.place.serial,
                                                 party.place.command + 1);
}

const std::string& given_name(const Objects& objects, ObjectId resource) {
    static const std::string nameless;
    const Record* record = objects.find_record(resource);
    const auto* image = std::get_if<Image>(record);
    const auto* buffer = std::get_if<Buffer>(record);
    return image != nullptr ? image->name : buffer != nullptr ? buffer->name : nameless;
}

} // namespace barrier::sync
