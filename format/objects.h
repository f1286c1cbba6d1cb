#pragma once

#include <unordered_map>

#include "format/trace.h"

namespace barrier {

/// The objects that are alive at one point of a trace. Whatever a live object names is alive too,
/// and references to objects stay valid until they die.
class Objects {
public:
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

    [[nodiscard]] const Record* find_record(ObjectId id) const;

    /// The debug name, or else the kind and the id, such as "buffer 12". Untrusted text.
    template <Id I> [[nodiscard]] std::string name(I id) const { return name_of(object_id(id)); }

    /// Whether a new record may name the object: it is defined and not retired.
    [[nodiscard]] bool is_nameable(ObjectId id) const;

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

    std::unordered_map<ObjectId, Slot> slots_;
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

} // namespace barrier
