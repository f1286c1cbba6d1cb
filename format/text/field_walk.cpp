#include "format/text/field_walk.h"

#include <fmt/core.h>

#include "format/reflect.h"

namespace barrier {
namespace {

template <class T> void walk(std::string_view key, const T& value, FieldVisitor& visitor);

template <Aggregate T>
void walk_aggregate(std::string_view key, const T& value, FieldVisitor& visitor) {
    static const T defaults{};
    const Group group = Table<T> ? Group::Table : Group::Struct;
    visitor.open(key, group);
    Members<T>::each([&]<class F>(std::string_view name, F T::*member) {
        if constexpr (Table<T> && !is_variant<F>) {
            if (value.*member == defaults.*member) {
                return;
            }
        }
        walk(name, value.*member, visitor);
    });
    visitor.close(group);
}

template <class T>
void walk_list(std::string_view key, const std::vector<T>& list, FieldVisitor& visitor) {
    if constexpr (std::is_same_v<T, std::uint8_t>) {
        visitor.bytes(key, list);
    } else if constexpr (std::is_same_v<T, std::uint32_t>) {
        visitor.words(key, list);
    } else {
        const Group group = Id<T> ? Group::Numbers : Group::List;
        visitor.open(key, group);
        for (const T& element : list) {
            walk({}, element, visitor);
        }
        visitor.close(group);
    }
}

template <class T> void walk(std::string_view key, const T& value, FieldVisitor& visitor) {
    if constexpr (Id<T>) {
        visitor.id(key, object_id(value));
    } else if constexpr (std::is_enum_v<T>) {
        if (Flags<T> && value == T{}) {
            visitor.scalar(key, "0");
        } else {
            visitor.symbol(key, to_string(value));
        }
    } else if constexpr (std::is_arithmetic_v<T>) {
        visitor.scalar(key, fmt::format("{}", value));
    } else if constexpr (std::is_same_v<T, std::string>) {
        visitor.text(key, value);
    } else if constexpr (is_variant<T>) {
        visitor.member_type(key, type_name(value));
        std::visit([&](const auto& member) { walk_aggregate(key, member, visitor); }, value);
    } else if constexpr (is_vector<T>) {
        walk_list(key, value, visitor);
    } else {
        walk_aggregate(key, value, visitor);
    }
}

} // namespace

void walk_fields(std::string_view key, const Record& record, FieldVisitor& visitor) {
    walk(key, record, visitor);
}

void walk_fields(std::string_view key, const Operation& op, FieldVisitor& visitor) {
    walk(key, op, visitor);
}

} // namespace barrier
