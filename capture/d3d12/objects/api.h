// Direct3D 12 as C sees it, where each method is a member of a table that can be named and patched.
// Include it before anything else that declares Direct3D.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "format/error.h"
#include "format/trace.h"

#define CINTERFACE
#include "format/d3d12/api.h"

/// Calls a method.
#define BARRIER_COM(object, method, ...) (object)->lpVtbl->method(object __VA_OPT__(, ) __VA_ARGS__)

namespace barrier::interposer {

/// Another interface of an object, or null. The caller's reference keeps it alive.
template <class T> T* interface_of(void* object, REFIID iid = uuidof<T>()) {
    auto* const unknown = static_cast<ID3D12Object*>(object);
    void* other = nullptr;
    if (FAILED(BARRIER_COM(unknown, QueryInterface, iid, &other))) {
        return nullptr;
    }
    BARRIER_COM(static_cast<ID3D12Object*>(other), Release);
    return static_cast<T*>(other);
}

/// For a command that a trace can't express. It is listed under its name, with this cause.
[[noreturn]] inline void unsupported(const std::string& cause = "") { throw BadInput(cause); }

template <class T> std::vector<T> copy_of(const T* first, std::size_t count) {
    return first != nullptr ? std::vector<T>(first, first + count) : std::vector<T>();
}

template <class T> std::optional<T> copy_of(const T* one) {
    return one != nullptr ? std::optional(*one) : std::nullopt;
}

/// Direct3D counts comparisons, address modes, and stencil and blend operations from 1.
template <class T, class E> T from_one(E value) {
    return static_cast<T>(std::max(static_cast<int>(value), 1) - 1);
}

} // namespace barrier::interposer
