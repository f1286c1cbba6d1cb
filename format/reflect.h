// Walks any of the trace's types, so that code about ids or bytes needs no case for each of them.
#pragma once

#include "format/trace.h"
#include "format/trace_members.h"

namespace barrier {

template <class T>
concept Aggregate = requires {
    Members<T>::name;
};
template <class T>
concept Table = Aggregate<T> && Members<T>::is_table;

template <class T> inline constexpr bool is_vector = false;
template <class T> inline constexpr bool is_vector<std::vector<T>> = true;
template <class T> inline constexpr bool is_variant = false;
template <class... T> inline constexpr bool is_variant<std::variant<T...>> = true;

/// Calls `visit(name, field)` for each field of a table or struct, in the schema's order.
template <class T, class F> void for_each_field(T& value, F&& visit) {
    Members<std::remove_const_t<T>>::each(
        [&](std::string_view name, auto member) { visit(name, value.*member); });
}

/// Calls `visit(field name, value)` for each enum, flag set and id in `value`, at any depth.
template <class T, class F> void for_each_enum(T& value, F&& visit, std::string_view name = {}) {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_enum_v<Plain>) {
        visit(name, value);
    } else if constexpr (Aggregate<Plain>) {
        for_each_field(value, [&](std::string_view field_name, auto& field) {
            for_each_enum(field, visit, field_name);
        });
    } else if constexpr (is_variant<Plain>) {
        std::visit([&](auto& alternative) { for_each_enum(alternative, visit, name); }, value);
    } else if constexpr (is_vector<Plain>) {
        if constexpr (!std::is_arithmetic_v<typename Plain::value_type>) {
            for (auto& element : value) {
                for_each_enum(element, visit, name);
            }
        }
    }
}

/// The schema's name for the member that a union holds, such as "Draw".
template <class... T> std::string_view type_name(const std::variant<T...>& value) {
    constexpr std::string_view names[] = {Members<T>::name...};
    return names[value.index()];
}

/// The id that a record defines, or None.
ObjectId defined_id(const Record& record);

/// The objects that a record names directly, each once, without the one that it defines.
std::vector<ObjectId> references(const Record& record);

} // namespace barrier
