#include "format/validate/known_values.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "format/error.h"
#include "format/reflect.h"

namespace barrier {
namespace {

std::uint64_t all_flags(std::span<const EnumName> names) {
    std::uint64_t flags = 0;
    for (const EnumName& row : names) {
        flags |= row.value;
    }
    return flags;
}

bool is_listed(std::span<const EnumName> names, std::uint64_t value) {
    return (value < names.size() && names[value].value == value) ||
           std::any_of(names.begin(), names.end(),
                       [&](const EnumName& row) { return row.value == value; });
}

[[noreturn]] void refuse(std::string_view field, std::uint64_t value, std::string_view cause) {
    throw BadInput(fmt::format("'{}' is {}, which {}", field, value, cause));
}

class ValueChecker {
public:
    ValueChecker(const Objects& objects, ObjectId own) : objects_(objects), own_(own) {}

    template <class E> void operator()(std::string_view field, E value) {
        if constexpr (Id<E>) {
            // The first id of a definition is its own.
            if (value != E::None && object_id(value) != std::exchange(own_, ObjectId::None)) {
                check_id(field, value);
            }
        } else if constexpr (Flags<E>) {
            static const std::uint64_t known = all_flags(enum_names(value));
            if ((raw(value) & ~known) != 0) {
                refuse(field, raw(value), "has an unknown flag");
            }
        } else if (value != E{} && !is_listed(enum_names(value), raw(value))) {
            refuse(field, raw(value), "is not one of its values");
        }
    }

private:
    template <Id I> void check_id(std::string_view field, I id) {
        static constexpr char kind = 0;
        Checked& recent = recent_[raw(id) % std::size(recent_)];
        if (recent.id == object_id(id) && recent.kind == &kind) {
            return;
        }
        if (!objects_.is_nameable(object_id(id))) {
            refuse(field, raw(id), "is not defined, or is retired");
        }
        if constexpr (!std::is_same_v<I, ObjectId>) {
            if (objects_.find(id) == nullptr) {
                refuse(field, raw(id), "is an object of another kind");
            }
        }
        recent = {object_id(id), &kind};
    }

    struct Checked {
        ObjectId id;
        const char* kind;
    };

    const Objects& objects_;
    ObjectId own_;
    Checked recent_[64] = {};
};

} // namespace

void require_known_values(const Record& record, const Objects& objects) {
    const ObjectId own = defined_id(record);
    const bool defines = std::visit([]<class T>(const T&) { return Object<T>; }, record);
    if (defines && (own == ObjectId::None || objects.find_record(own) != nullptr)) {
        refuse("id", raw(own), own == ObjectId::None ? "means none" : "is in use");
    }
    for_each_enum(record, ValueChecker(objects, own));
}

} // namespace barrier
