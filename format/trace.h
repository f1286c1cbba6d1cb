// The trace's types as plain values. format/trace.fbs defines and documents them.
#pragma once

#include "format/trace_types.h"

namespace barrier {

inline constexpr std::uint32_t format_version = 2;

/// The queue family of whatever is outside the trace, in an ownership transfer.
inline constexpr std::uint32_t external_family = 0xffffffff;

/// As a descriptor's stride.
inline constexpr std::uint32_t unknown_stride = 0xffffffff;

/// A record that defines an object.
template <class T>
concept Object = Id<decltype(T::id)>;

template <Id I> constexpr ObjectId object_id(I id) { return static_cast<ObjectId>(raw(id)); }

/// Makes one visitor for std::visit out of several lambdas.
template <class... F> struct Overloaded : F... { using F::operator()...; };
template <class... F> Overloaded(F...) -> Overloaded<F...>;

} // namespace barrier
