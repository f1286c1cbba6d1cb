// Who did something: a kind of command, its call site, its label and its pipeline.
#pragma once

#include <map>
#include <tuple>

#include "format/objects.h"
#include "sync/hazards/findings.h"
#include "sync/tracker/past_access.h"

namespace barrier::sync {

/// Gives each party an id that outlives the objects it was made from.
class PartyTable {
public:
    explicit PartyTable(const Objects& objects) : objects_(objects), parties_(1) {}

    /// Give it every command of a queue in order: it follows the labels.
    PartyId of(const Command& command, QueueId queue);
    PartyId of(const Record& record);

    [[nodiscard]] Party party(const Origin& origin) const;
    [[nodiscard]] std::span<const Party> all() const { return parties_; }
    [[nodiscard]] PartyKind kind(const Origin& origin) const {
        return parties_[raw(origin.party)].kind;
    }

private:
    struct Key {
        const char* what;
        CallSiteId site;
        PipelineId pipeline;
        std::uint32_t label;
        PartyKind kind;
        QueueId queue;
        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const;
    };

    PartyId intern(const Key& key);
    PartyId find_or_add(const Key& key);

    const Objects& objects_;
    std::vector<Party> parties_;
    std::unordered_map<Key, PartyId, KeyHash> by_key_;
    /// The latest for each remainder of a site's id, which spares most searches of the map.
    static constexpr std::size_t recent_slots = 256;
    std::vector<std::pair<Key, PartyId>> recent_{recent_slots};
    std::unordered_map<std::string, PartyId> by_content_;
    std::vector<std::string> labels_{""};
    std::unordered_map<std::string, std::uint32_t> label_numbers_;
    std::map<QueueId, std::vector<std::uint32_t>> open_labels_;
};

/// "bloom.cpp:88", or "libengine.so+0x4f10".
std::string frame_text(const StackFrame& frame);

/// The call site, or else the place in the trace.
std::string place_text(const Party& party);

/// A resource's debug name, or nothing. Nameless resources, such as a ring of images, share causes.
const std::string& given_name(const Objects& objects, ObjectId resource);

} // namespace barrier::sync
