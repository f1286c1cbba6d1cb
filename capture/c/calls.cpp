#include "capture/c/calls.h"

#include <array>

namespace barrier::c {
namespace {

/// Under mingw-w64, a thread's variables are freed before their destructors run.
thread_local std::array<char, 4096> last_error;

void set_last_error(std::string_view text) noexcept {
    last_error.at(text.copy(last_error.data(), last_error.size() - 1)) = '\0';
}

} // namespace

Site Sites::of(barrier_site site) {
    const std::scoped_lock lock(mutex_);
    return {strings_.insert(text_of(site.file)).first->c_str(), site.line,
            strings_.insert(text_of(site.function)).first->c_str()};
}

barrier_status status_of_failure(barrier_site site) noexcept {
    try {
        try {
            throw;
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception& error) {
            const bool lacks_site =
                site.file != nullptr && dynamic_cast<const Mistake*>(&error) != nullptr;
            set_last_error(
                (lacks_site ? text_of(site.file) + ':' + std::to_string(site.line) + ": " : "") +
                error.what());
            return dynamic_cast<const Unavailable*>(&error) != nullptr ? BARRIER_UNAVAILABLE
                                                                       : BARRIER_BAD_INPUT;
        }
    } catch (...) {
        set_last_error("out of memory");
        return BARRIER_OUT_OF_MEMORY;
    }
}

BufferSlice slice_of(barrier_buffer_slice slice) {
    return {BufferId{slice.buffer}, slice.offset, slice.size != 0 ? slice.size : remaining_bytes};
}

ImageSlice slice_of(barrier_image_slice slice) {
    return ImageSlice(ImageId{slice.image})
        .aspect(enum_of<Aspect>(slice.aspects, "set of aspects"))
        .mip(slice.first_mip, slice.mips != 0 ? slice.mips : remaining)
        .layer(slice.first_layer, slice.layers != 0 ? slice.layers : remaining)
        .viewed_as(enum_of<Format>(slice.format, "format"));
}

} // namespace barrier::c

const char* barrier_last_error() { return barrier::c::last_error.data(); }
