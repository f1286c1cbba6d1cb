#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "format/trace.h"

namespace barrier {

/// The objects that are alive at one point of a trace. Whatever a live object names is alive too,
/// and references to objects stay valid until they die.
class Objects {
public:
    Objects() = default;
    Objects(Objects&&) = default;
    Objects& operator=(Objects&&) = default;

    /// Throws BadInput if there is no such object of that kind.
    template <Id I> [[nodiscard]] const typename ObjectOf<I>::Type& get(I id) const {
        const auto* object = find(id);
        if (object == nullptr) {
            throw_missing(object_id(id));
        }
        return *object;
    }

    template <Id I> [[nodiscard]] const typename ObjectOf<I>::Type* find(I id) const {
        return std::get_if<typename ObjectOf<I>::Type>(find_record(object_id(id)));
    }

    [[nodiscard]] const Record* find_record(ObjectId id) const {
        const Slot* slot = find_slot(id);
        return slot != nullptr ? &slot->record : nullptr;
    }

    /// The debug name, or else the kind and the id, such as "buffer 12". Untrusted text.
    template <Id I> [[nodiscard]] std::string name(I id) const { return name_of(object_id(id)); }

    /// Whether a new record may name the object: it is defined and not retired.
    [[nodiscard]] bool is_nameable(ObjectId id) const {
        const Slot* slot = find_slot(id);
        return slot != nullptr && !slot->retired;
    }

    /// Of all that are alive, in rising order.
    [[nodiscard]] std::vector<ObjectId> ids() const;

    /// The buffers that have a device address and are not retired, by that address.
    using AddressMap = std::multimap<std::uint64_t, BufferId>;
    [[nodiscard]] const AddressMap& addressed() const { return addressed_; }
    /// The one of them that holds the address, or null.
    [[nodiscard]] const Buffer* buffer_at(std::uint64_t address) const;
    /// The acceleration structures that are not retired.
    [[nodiscard]] const std::set<StructureId>& structures() const { return structures_; }

    /// Takes a record that defines an object, and the result of references() for it.
    const Record& add(Record record, std::vector<ObjectId> references);
    void rename(const Rename& rename);

    /// Retires objects, and returns all that die of it, each before the objects that it names.
    /// They can be looked up until they are erased.
    std::vector<ObjectId> retire(std::span<const ObjectId> ids);
    void erase(std::span<const ObjectId> ids);

private:
    struct Slot {
        Record record;
        std::vector<ObjectId> references;
        std::uint32_t users = 0;
        bool retired = false;
    };

    [[noreturn]] static void throw_missing(ObjectId id);
    [[nodiscard]] std::string name_of(ObjectId id) const;
    [[nodiscard]] const Slot* find_slot(ObjectId id) const {
        const auto& [near_id, slot] = near_[raw(id) % near_slots];
        return near_id == id ? slot : find_slowly(id);
    }
    [[nodiscard]] const Slot* find_slowly(ObjectId id) const;
    void unlist(const Record& record);

    std::unordered_map<ObjectId, Slot> slots_;
    /// The latest object for each remainder of an id, which spares most searches of the map.
    static constexpr std::size_t near_slots = 4096;
    std::vector<std::pair<ObjectId, const Slot*>> near_{near_slots};
    AddressMap addressed_;
    std::uint64_t largest_addressed_ = 0;
    std::set<StructureId> structures_;
};

/// Calls `visit(command)` for each command of a submission, in order.
template <class F>
void for_each_command(const Objects& objects, const Submission& submission, F&& visit) {
    for (const CommandListId list : submission.lists) {
        for (const Command& command : objects.get(list).commands) {
            visit(command);
        }
    }
}

/// Calls `visit(descriptor)` for each descriptor of a group or of its parts, in order.
template <class F>
void for_each_descriptor(const Objects& objects, const BindGroup& group, F&& visit) {
    for (const Descriptor& descriptor : group.descriptors) {
        visit(descriptor);
    }
    for (const BindGroupId part : group.parts) {
        for (const Descriptor& descriptor : objects.get(part).descriptors) {
            visit(descriptor);
        }
    }
}

inline constexpr std::uint64_t group_handle_bytes = 32;
/// Of a VkAccelerationStructureInstanceKHR, whose last eight are a structure's address.
inline constexpr std::uint64_t instance_bytes = 64;

constexpr bool measures_structures(QueryType type) {
    return type == QueryType::AccelerationStructureCompactedSize ||
           type == QueryType::AccelerationStructureSerializationSize ||
           type == QueryType::AccelerationStructureSerializationBottomLevelPointers ||
           type == QueryType::AccelerationStructureSize;
}

/// How many numbers a copy of one query's results writes, besides its availability.
std::uint32_t values_in_query(const QueryPool& pool);

enum class PipelineKind : std::uint8_t { Compute, Vertices, Mesh, RayTracing };
PipelineKind kind_of(const Pipeline& pipeline);

} // namespace barrier
