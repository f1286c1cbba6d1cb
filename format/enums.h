// What the generated enums have in common: flag operators, ids and names.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace barrier {

template <class E> inline constexpr bool is_flags = false;
template <class E> inline constexpr bool is_id = false;

template <class E>
concept Flags = is_flags<E>;
template <class E>
concept Id = is_id<E>;

struct EnumName {
    std::uint64_t value;
    std::string_view name;
};

/// The number behind an enum, a set of flags or an id.
template <class E> constexpr std::underlying_type_t<E> raw(E value) {
    return static_cast<std::underlying_type_t<E>>(value);
}

template <Flags E> constexpr E operator|(E a, E b) { return static_cast<E>(raw(a) | raw(b)); }
template <Flags E> constexpr E operator&(E a, E b) { return static_cast<E>(raw(a) & raw(b)); }
template <Flags E> constexpr E operator~(E a) { return static_cast<E>(~raw(a)); }
template <Flags E> constexpr E& operator|=(E& a, E b) { return a = a | b; }
template <Flags E> constexpr E& operator&=(E& a, E b) { return a = a & b; }

template <Flags E> constexpr bool any(E flags) { return raw(flags) != 0; }
template <Flags E> constexpr bool has_all(E flags, E wanted) { return (flags & wanted) == wanted; }

/// Calls `visit` with each single flag that is set, lowest first.
template <Flags E, class F> constexpr void for_each_flag(E flags, F&& visit) {
    for (auto rest = raw(flags); rest != 0; rest &= rest - 1) {
        visit(static_cast<E>(rest & (~rest + 1)));
    }
}

std::string enum_text(std::span<const EnumName> names, std::uint64_t value, bool flags);

/// The schema's name for a value; flags are joined with '|'.
template <class E>
requires std::is_enum_v<E> std::string to_string(E value) {
    return enum_text(enum_names(value), raw(value), is_flags<E>);
}

} // namespace barrier
