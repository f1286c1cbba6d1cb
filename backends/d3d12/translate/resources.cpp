#include "backends/d3d12/translate/resources.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "format/error.h"
#include "format/formats.h"

namespace barrier::backends::d3d12 {
namespace {

/// Views count elements in 32 bits, and vkd3d their bytes too.
constexpr std::uint64_t largest_buffer = 0xffff0000;

void require_size(std::uint64_t size, const std::string& name) {
    if (size > largest_buffer) {
        refuse(fmt::format("buffers or heaps of 4 GiB, such as \"{}\"", name));
    }
}

} // namespace

void refuse(const std::string& feature) {
    throw Unavailable("the d3d12 backend can't replay " + feature);
}

std::uint32_t Resource::planes() const {
    return image && (any(aspects_of(image->format) & Aspect::Stencil) ||
                     image->format == Format::X8D24UnormPack32)
               ? 2
               : 1;
}

std::uint32_t Resource::hidden_mips() const {
    if (!image || !format_info(image->format).compressed) {
        return 0;
    }
    const std::uint32_t sides = image->extent.width | image->extent.height;
    return sides % 4 == 0 ? 0 : sides % 2 == 0 ? 1 : 2;
}

bool Resource::is_depth() const {
    return image && any(aspects_of(image->format) & (Aspect::Depth | Aspect::Stencil));
}

bool Resource::is_renderable() const {
    if (!image || is_depth()) {
        return false;
    }
    const FormatInfo& format = format_info(image->format);
    return !format.compressed && format.block_bytes != 12 &&
           image->format != Format::E5B9G9R9UfloatPack32;
}

bool Resource::may_share_memory() const {
    return is_target() && (moves_in || std::ranges::any_of(aliases, &Resource::moves_in));
}

void Resources::place(Resource& resource, HeapId heap, ByteRange placement) {
    resource.heap = heap;
    resource.heap_size = objects_.get(heap).size;
    resource.placement = placement;
    std::vector<Resource*>& residents = heaps_[heap].residents;
    for (Resource* other : residents) {
        if (other->placement.offset < placement.offset + placement.size &&
            placement.offset < other->placement.offset + other->placement.size) {
            other->aliases.push_back(&resource);
            resource.aliases.push_back(other);
        }
    }
    residents.push_back(&resource);
}

const Resource& Resources::get(BufferId id) {
    if (const Resource* known = find(object_id(id))) {
        return *known;
    }
    const Buffer& buffer = objects_.get(id);
    require_size(buffer.size, objects_.name(id));
    Resource& resource = resources_[object_id(id)];
    resource.name = objects_.name(id);
    if (buffer.heap == HeapId::None) {
        resource.size = round_up(std::max<std::uint64_t>(buffer.size, 1), constants_alignment);
        fresh_.push_back({&resource, 0, resource.size});
        return resource;
    }
    place(resource, buffer.heap, {buffer.heap_offset, buffer.size});
    require_size(resource.heap_size, objects_.name(buffer.heap));
    resource.base = buffer.heap_offset % placement_alignment;
    resource.size = round_up(resource.base + buffer.size + 1, constants_alignment);
    for (const Span fresh : heaps_[buffer.heap].covered.cover(
             {buffer.heap_offset, buffer.heap_offset + buffer.size})) {
        fresh_.push_back(
            {&resource, fresh.begin - buffer.heap_offset + resource.base, fresh.size()});
    }
    return resource;
}

const Resource& Resources::get(ImageId id) {
    const ObjectId first = object_id(twins.first_of(id));
    if (const Resource* known = find(first)) {
        return *known;
    }
    const Image& image = objects_.get(id);
    if (!format_info(image.format).planes.empty()) {
        refuse(fmt::format("multi-planar images, such as \"{}\" ({})", objects_.name(id),
                           to_string(image.format)));
    }
    Resource& resource = resources_[first];
    resource.name = objects_.name(id);
    resource.image = image;
    if (image.heap != HeapId::None) {
        place(resource, image.heap, {image.heap_offset, image.heap_size});
    }
    fresh_.push_back({&resource});
    return resource;
}

bool Resources::move_in(ImageId id) {
    const ObjectId first = object_id(twins.first_of(id));
    if (find(first) != nullptr) {
        return false;
    }
    const Resource& texture = get(id);
    const auto is_target = [](const Resource* each) {
        return each->is_target() && each->image->type != ImageType::Type1D;
    };
    if (!is_target(&texture) || std::ranges::none_of(texture.aliases, is_target)) {
        return false;
    }
    fresh_.pop_back();
    resources_[first].moves_in = true;
    return true;
}

const Resource& Resources::structures_in(BufferId id) {
    const Resource& buffer = get(id);
    if (buffer.structures == nullptr) {
        resources_[object_id(id)].structures = std::make_shared<Resource>(
            Resource{.name = "structures in " + buffer.name, .size = buffer.size});
    }
    return *buffer.structures;
}

Bytes Resources::bytes(BufferId id, std::uint64_t offset, std::uint64_t size) {
    const Resource& buffer = get(id);
    const std::uint64_t whole = objects_.get(id).size;
    offset = std::min(offset, whole);
    return {&buffer, buffer.base + offset, std::min(size, whole - offset)};
}

const Resource& Resources::scratch(Resource wanted) {
    for (Scratch& each : scratch_) {
        if (each.round != round_ && each.resource.size == wanted.size &&
            each.resource.image == wanted.image) {
            each.round = round_;
            return each.resource;
        }
    }
    wanted.scratch = true;
    wanted.name = fmt::format("scratch {}", scratch_.size() + 1);
    return scratch_.emplace_back(Scratch{std::move(wanted), round_}).resource;
}

Bytes Resources::scratch_buffer(std::uint64_t size) {
    require_size(size, "a copy");
    return {&scratch({.size = std::bit_ceil(std::max(size, placement_alignment))}), 0, size};
}

const Resource& Resources::scratch_texture(const Image& shape) {
    return scratch({.image = Image{.type = shape.type,
                                   .format = shape.format,
                                   .extent = shape.extent,
                                   .mips = shape.mips,
                                   .layers = shape.layers,
                                   .samples = shape.samples,
                                   .flags = shape.flags}});
}

const Resource* Resources::find(ObjectId id) const {
    const auto found = resources_.find(id);
    return found != resources_.end() ? &found->second : nullptr;
}

void Resources::erase(ObjectId id) {
    heaps_.erase(static_cast<HeapId>(raw(id)));
    const Resource* dead = find(id);
    if (dead == nullptr) {
        return;
    }
    if (const auto heap = heaps_.find(dead->heap); heap != heaps_.end()) {
        std::erase(heap->second.residents, dead);
        for (Resource* other : heap->second.residents) {
            std::erase(other->aliases, dead);
        }
    }
    resources_.erase(id);
}

} // namespace barrier::backends::d3d12
