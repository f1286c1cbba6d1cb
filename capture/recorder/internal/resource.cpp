#include "capture/recorder/internal/resource.h"

#include <utility>

#include "capture/recorder/internal/misuse.h"
#include "format/formats.h"

namespace barrier::recording {
namespace {

/// The count that a first and a count mean, among `total`.
template <class T>
T count_within(T first, T count, T total, const char* unit, const Resource& resource) {
    const bool to_end = count == static_cast<T>(remaining_bytes);
    if (first > total || (to_end && first == total)) {
        misuse("{} has {} {}, and the range starts at {}", resource.name(), total, unit, first);
    }
    if (!to_end && count > total - first) {
        misuse("{} has {} {}, and the range takes {} from {}", resource.name(), total, unit, count,
               first);
    }
    return to_end ? total - first : count;
}

/// Grows `range` by `next`, if the two together are a range.
bool join(ImageRange& range, const ImageRange& next) {
    const bool same_mips = range.first_mip == next.first_mip && range.mips == next.mips;
    const bool same_layers = range.first_layer == next.first_layer && range.layers == next.layers;
    if (same_mips && same_layers) {
        range.aspects |= next.aspects;
        return true;
    }
    if (range.aspects != next.aspects) {
        return false;
    }
    if (same_layers && range.first_mip + range.mips == next.first_mip) {
        range.mips += next.mips;
        return true;
    }
    if (same_mips && range.first_layer + range.layers == next.first_layer) {
        range.layers += next.layers;
        return true;
    }
    return false;
}

} // namespace

Resource::Resource(Buffer description)
    : buffer(std::move(description)), parts(1, {.permits = Usage::Any}) {}

Resource::Resource(Image description)
    : image(std::move(description)), whole(whole_range(image)),
      parts(std::size_t{image.mips} * image.layers * std::popcount(raw(whole.aspects)),
            {image.initial_layout, permitted_by(image.initial_layout)}) {}

std::string Resource::name() const {
    const char* kind = is_image() ? "image" : "buffer";
    const std::string& text = is_image() ? image.name : buffer.name;
    return text.empty() ? fmt::format("{} {}", kind, raw(image.id) | raw(buffer.id))
                        : fmt::format("{} \"{}\"", kind, text);
}

bool Resource::overlaps(const Resource& other) const {
    const auto place = [](const Resource& resource) {
        return resource.is_image() ? ByteRange{resource.image.heap_offset, resource.image.heap_size}
                                   : ByteRange{resource.buffer.heap_offset, resource.buffer.size};
    };
    const ByteRange a = place(*this);
    const ByteRange b = place(other);
    return heap() != HeapId::None && heap() == other.heap() && a.offset < b.offset + b.size &&
           b.offset < a.offset + a.size;
}

ByteRange Resource::bytes(const BufferSlice& slice) const {
    return {slice.offset, count_within(slice.offset, slice.size, buffer.size, "bytes", *this)};
}

ImageRange Resource::range(const ImageSlice& slice) const {
    ImageRange result = slice.range;
    if (!has_all(whole.aspects, result.aspects)) {
        misuse("{} has no {} aspect", name(), to_string(result.aspects & ~whole.aspects));
    }
    result.aspects = any(result.aspects) ? result.aspects : whole.aspects;
    result.mips = count_within(result.first_mip, result.mips, image.mips, "mips", *this);
    result.layers = count_within(result.first_layer, result.layers, image.layers, "layers", *this);
    return result;
}

ImageRange Resource::single_aspect_range(const ImageSlice& slice) const {
    const bool depth = !any(slice.range.aspects) && any(whole.aspects & Aspect::Depth);
    return range(depth ? slice.aspect(Aspect::Depth) : slice);
}

Aspect Resource::plane(std::uint32_t index) const {
    Aspect found{};
    std::uint32_t planes = 0;
    for_each_flag(whole.aspects,
                  [&](Aspect aspect) { found = planes++ == index ? aspect : found; });
    if (!any(found)) {
        misuse("{} has no plane {}", name(), index);
    }
    return found;
}

void Resource::require(BufferUsage usage) const {
    if (!has_all(buffer.usage, usage)) {
        misuse("{} was not created with the usage {}", name(), to_string(usage));
    }
}

void Resource::require(ImageUsage usage) const {
    if (!has_all(image.usage, usage)) {
        misuse("{} was not created with the usage {}", name(), to_string(usage));
    }
}

Dependency Resource::covered_by(Dependency dependency, const ImageRange& subresources) const {
    if (is_image()) {
        dependency.image = image.id;
        dependency.range = subresources;
    } else {
        dependency.buffer = buffer.id;
        dependency.bytes = {0, buffer.size};
        dependency.old_layout = dependency.new_layout = Layout::Undefined;
    }
    return dependency;
}

void append_merged(std::vector<Dependency>& dependencies, const Dependency& dependency) {
    dependencies.push_back(dependency);
    while (dependencies.size() > 1) {
        Dependency& earlier = dependencies[dependencies.size() - 2];
        Dependency later = dependencies.back();
        const ImageRange range = std::exchange(later.range, earlier.range);
        if (later != earlier || !join(earlier.range, range)) {
            return;
        }
        dependencies.pop_back();
    }
}

} // namespace barrier::recording
