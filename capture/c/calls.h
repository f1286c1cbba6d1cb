// What all functions of the C API share: handles, errors, and reading its structures.
#pragma once

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_set>
#include <utility>
#include <variant>

#include "capture/c/barrier.h"
#include "capture/recorder/d3d12.h"
#include "capture/recorder/evergine.h"
#include "capture/recorder/litefx.h"

namespace barrier::c {

/// The Recorder keeps pointers to a site's strings, and a caller's may not last.
class Sites {
public:
    Site of(barrier_site site);

private:
    std::mutex mutex_;
    std::unordered_set<std::string> strings_;
};

} // namespace barrier::c

struct barrier_recorder {
    std::shared_ptr<barrier::c::Sites> sites;
    std::unique_ptr<barrier::Recorder> recorder;
};

struct barrier_commands {
    [[nodiscard]] const barrier::CommandBuffer& plain() const {
        return std::visit(
            [](const barrier::CommandBuffer& each) -> const barrier::CommandBuffer& {
                return each;
            },
            buffer);
    }
    barrier::CommandBuffer& plain() {
        return const_cast<barrier::CommandBuffer&>(std::as_const(*this).plain());
    }

    std::shared_ptr<barrier::c::Sites> sites;
    std::variant<barrier::CommandBuffer, barrier::litefx::CommandBuffer,
                 barrier::evergine::CommandBuffer, barrier::d3d12::CommandList>
        buffer;
};

struct barrier_set {
    barrier::ResourceSet set;
};

namespace barrier::c {

/// A mistake that this layer finds. Unlike the Recorder's own, its message has no site yet.
class Mistake : public BadInput {
public:
    using BadInput::BadInput;
};

/// Call it in a handler of the exception.
barrier_status status_of_failure(barrier_site site) noexcept;

template <class F> barrier_status guarded(barrier_site site, F&& body) noexcept {
    try {
        body();
        return BARRIER_OK;
    } catch (...) {
        return status_of_failure(site);
    }
}

template <class T> T& given(T* pointer) {
    if (pointer == nullptr) {
        throw Mistake("a pointer is null");
    }
    return *pointer;
}

template <class T> std::span<const T> given(const T* first, std::size_t count) {
    return count == 0 ? std::span<const T>() : std::span(&given(first), count);
}

inline std::span<const std::uint8_t> bytes_of(const void* first, std::size_t size) {
    return given(static_cast<const std::uint8_t*>(first), size);
}

inline std::string text_of(const char* text) { return text != nullptr ? text : ""; }

/// Each runs `body` with the C++ object and the site.
template <class F>
barrier_status with(barrier_recorder* handle, barrier_site site, F&& body) noexcept {
    return guarded(site, [&] {
        Recorder& recorder = *given(handle).recorder;
        body(recorder, handle->sites->of(site));
    });
}
template <class F>
barrier_status with(barrier_commands* handle, barrier_site site, F&& body) noexcept {
    return guarded(site, [&] {
        CommandBuffer& commands = given(handle).plain();
        body(commands, handle->sites->of(site));
    });
}

/// Reads an array of structures of an older or a newer header, whose size the first one gives.
template <class T> std::vector<T> read_all(const T* first, std::uint32_t count) {
    constexpr std::size_t largest_structure = 4096;
    const std::size_t size = count != 0 ? given(first).struct_size : sizeof(T);
    if (size <= sizeof first->struct_size || size > largest_structure) {
        throw Mistake("a structure's struct_size is not set");
    }
    const auto bytes = bytes_of(first, size * count);
    std::vector<T> all(count);
    for (std::size_t index = 0; index < count; ++index) {
        const auto one = bytes.subspan(index * size, size);
        std::memcpy(&all[index], one.data(), std::min(size, sizeof(T)));
        for (const std::uint8_t beyond : one.subspan(std::min(size, sizeof(T)))) {
            if (beyond != 0) {
                throw Mistake("a structure sets members that this version of the library lacks");
            }
        }
    }
    return all;
}

template <class T> T read(const T* structure) { return read_all(structure, 1).front(); }

/// Throws for a number that is none of the enum's values.
template <class E> E enum_of(std::uint32_t number, const char* what) {
    std::uint64_t unknown = number;
    for (const EnumName& name : enum_names(E{})) {
        unknown = is_flags<E> ? unknown & ~name.value : name.value == number ? 0 : unknown;
    }
    if (unknown != 0) {
        throw Mistake(std::to_string(number) + " is no " + what);
    }
    return static_cast<E>(number);
}

BufferSlice slice_of(barrier_buffer_slice slice);
ImageSlice slice_of(barrier_image_slice slice);

} // namespace barrier::c
