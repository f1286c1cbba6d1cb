// Direct3D 12's declarations, and owners for its objects. Include it after all others.
#pragma once

#include <memory>
#include <string>

#include "format/d3d12/api.h"

/// Calls a method that returns a structure, which only Microsoft's compiler does by value.
#ifdef _MSC_VER
#define BARRIER_STRUCT_CALL(result, method, ...) ((result) = method(__VA_ARGS__))
#else
#define BARRIER_STRUCT_CALL(result, method, ...) method(&(result)__VA_OPT__(, ) __VA_ARGS__)
#endif

namespace barrier::backends::d3d12 {

/// Shares one reference to a COM object.
template <class T> using Com = std::shared_ptr<T>;

template <class T> Com<T> own(T* object) {
    return {object, [](T* owned) { owned->Release(); }};
}

/// Releases the blob, which may be null.
inline std::string take_blob(ID3DBlob* blob) {
    if (blob == nullptr) {
        return {};
    }
    const Com<ID3DBlob> owned = own(blob);
    return {static_cast<const char*>(owned->GetBufferPointer()), owned->GetBufferSize()};
}

/// Throws Unavailable, saying that Direct3D 12 could not do `what`.
void check(HRESULT result, const std::string& what);

/// Calls `make(iid, out)`. Null if that fails.
template <class T, class F> Com<T> try_create(F make, HRESULT* result = nullptr) {
    void* object = nullptr;
    const HRESULT made = make(uuidof<T>(), &object);
    if (result != nullptr) {
        *result = made;
    }
    if (FAILED(made)) {
        return nullptr;
    }
    return own(static_cast<T*>(object));
}

template <class T, class F> Com<T> create(const std::string& what, F make) {
    HRESULT result = S_OK;
    Com<T> object = try_create<T>(make, &result);
    check(result, "create " + what);
    return object;
}

/// Another interface of an object, or null.
template <class T> Com<T> query(IUnknown& object) {
    return try_create<T>([&](REFIID iid, void** out) { return object.QueryInterface(iid, out); });
}

} // namespace barrier::backends::d3d12
