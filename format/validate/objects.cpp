// Resources, their views and bindings, and fixed-function state.
#include <algorithm>
#include <bit>

#include "format/validate/support.h"

namespace barrier::validation {
namespace {

void require_placement(HeapId id, ByteRange bytes, const Objects& objects) {
    const Heap* heap = objects.find(id);
    if (heap != nullptr && !fits(bytes.offset, bytes.size, heap->size)) {
        reject("its {} bytes at offset {} reach past {}, which holds {}", bytes.size, bytes.offset,
               named("heap", raw(id), heap->name), heap->size);
    }
}

void require_view_shape(const ImageView& view, const Image& image) {
    using enum ImageViewType;
    const bool is_1d = view.type == Type1D || view.type == Type1DArray;
    const bool is_cube = view.type == Cube || view.type == CubeArray;
    if (is_1d != (image.type == ImageType::Type1D) ||
        (view.type == Type3D && image.type != ImageType::Type3D) ||
        (is_cube && image.type != ImageType::Type2D)) {
        reject("a {} view can't show {}, which is {}", to_string(view.type), named(image),
               to_string(image.type));
    }
    require(view.range.mips != 0 && view.range.layers != 0, "it shows no mip or no layer");
    require(!is_cube || view.range.layers % 6 == 0, "a cube view needs six layers for each cube");
    ImageRange range = view.range;
    if (image.type == ImageType::Type3D && view.type != Type3D) {
        const std::uint32_t slices = mip_extent(image, range.first_mip).depth;
        if (!fits(range.first_layer, range.layers, slices)) {
            reject("it shows {} slices from slice {} of {}, whose mip {} has {}", range.layers,
                   range.first_layer, named(image), range.first_mip, slices);
        }
        range.first_layer = 0;
        range.layers = 1;
    }
    require_range(image, range, "it shows");
}

void require_view_format(const ImageView& view, const Image& image) {
    const Aspect present = aspects_of(image.format);
    const bool planar = any(present & Aspect::Plane0);
    const Aspect aspects = view.range.aspects;
    // Programs often name both depth and stencil where the format has only one of them.
    if (!any(aspects & (planar ? present | Aspect::Color : present))) {
        reject("it shows the {} aspect of {}, whose format is {}", to_string(aspects), named(image),
               to_string(image.format));
    }
    const Format stored = planar ? aspect_format(image.format, aspects) : image.format;
    if (view.format != stored &&
        (aspects_of(view.format) != Aspect::Color || aspects_of(stored) != Aspect::Color ||
         format_info(view.format).block_bytes != format_info(stored).block_bytes)) {
        reject("format {} can't show {}, whose format is {}", to_string(view.format), named(image),
               to_string(image.format));
    }
}

void validate_descriptor(const Descriptor& descriptor, const BindingLayout& binding,
                         const Objects& objects) {
    using enum DescriptorType;
    if (binding.type == InlineUniformBlock) {
        require(fits(descriptor.element, descriptor.bytes.size(), binding.count),
                "it has more bytes than its inline block");
        return;
    }
    if (descriptor.element >= binding.count) {
        reject("the layout has {} elements there", binding.count);
    }
    const DescriptorType type = binding.type == Mutable ? descriptor.type : binding.type;
    require(binding.type != Mutable || type <= StorageBuffer, "a mutable one can't have that type");
    const bool texels = type == UniformTexelBuffer || type == StorageTexelBuffer;
    // A descriptor without a resource is a null descriptor.
    if (const Buffer* buffer = objects.find(descriptor.buffer)) {
        require_bytes(*buffer, {descriptor.offset, descriptor.size}, "it binds");
        require(!texels || format_info(descriptor.texel_format).block == Extent3{1, 1, 1},
                "a texel buffer can't have a block format");
    }
    require(descriptor.structure == StructureId::None || binding.type == AccelerationStructure,
            "the binding doesn't take an acceleration structure");
}

std::pair<std::uint32_t, std::uint32_t> slot_of(const Descriptor& descriptor) {
    return {descriptor.binding, descriptor.element};
}

void validate_parts(const BindGroup& group, const std::vector<BindingLayout>& bindings,
                    const Objects& objects) {
    require(group.descriptors.empty(), "it has both parts and descriptors");
    for (const BindingLayout& binding : bindings) {
        require(binding.type != DescriptorType::UniformBufferDynamic &&
                    binding.type != DescriptorType::StorageBufferDynamic,
                "a group with dynamic offsets can't have parts");
    }
    const Descriptor* previous = nullptr;
    for (const BindGroupId id : group.parts) {
        const BindGroup& part = need(objects, id, "a part");
        require(part.layout == group.layout && !part.descriptors.empty(),
                "a part has another layout, or no descriptors of its own");
        require(previous == nullptr || slot_of(*previous) < slot_of(part.descriptors.front()),
                "its parts overlap or are out of order");
        previous = &part.descriptors.back();
    }
}

} // namespace

void validate_object(const Buffer& buffer, const Objects& objects) {
    require_at_most(buffer.size, limits::resource_bytes, "its size");
    require(fits(buffer.address, buffer.size, UINT64_MAX), "its addresses reach past 64 bits");
    require_placement(buffer.heap, {buffer.heap_offset, buffer.size}, objects);
}

void validate_object(const Image& image, const Objects& objects) {
    const Extent3 extent = image.extent;
    require(std::min({extent.width, extent.height, extent.depth, image.mips, image.layers}) != 0,
            "its extent, mips and layers must all be above 0");
    const std::uint32_t longest = std::max({extent.width, extent.height, extent.depth});
    require_at_most(longest, limits::image_side, "its longest side");
    require_at_most(image.layers, limits::image_layers, "its layer count");
    if (image.mips > static_cast<std::uint32_t>(std::bit_width(longest))) {
        reject("it has {} mips, but its extent allows {}", image.mips, std::bit_width(longest));
    }
    require(image.type == ImageType::Type3D ? image.layers == 1 : extent.depth == 1,
            "only a 3D image has depth, and it has one layer");
    require(image.type != ImageType::Type1D || extent.height == 1, "a 1D image has a height of 1");
    require_sample_count(image.samples);
    require(image.samples == 1 || (image.type == ImageType::Type2D && image.mips == 1),
            "a multisampled image is 2D and has one mip");
    require_at_most(packed_size(image.format, Aspect::Color, extent, image.layers),
                    limits::resource_bytes / image.samples, "its size");
    require_placement(image.heap, {image.heap_offset, image.heap_size}, objects);
}

void validate_object(const ImageView& view, const Objects& objects) {
    const Image& image = need(objects, view.image, "its image");
    require_view_shape(view, image);
    require_view_format(view, image);
}

void validate_object(const BindGroupLayout& layout, const Objects& /*objects*/) {
    std::uint64_t next = 0;
    std::uint64_t descriptors = 0;
    for (const BindingLayout& binding : layout.bindings) {
        if (binding.binding < next) {
            reject("binding {} is repeated or out of order", binding.binding);
        }
        require_at_most(binding.binding, limits::binding_number, "a binding number");
        require(binding.samplers.empty() || (binding.samplers.size() == binding.count &&
                                             binding.type == DescriptorType::CombinedImageSampler),
                "only combined images and samplers have samplers in a layout, one for each");
        next = binding.binding + 1;
        descriptors += binding.count;
    }
    require_at_most(descriptors, limits::descriptors, "its descriptor count");
}

void validate_object(const PipelineLayout& layout, const Objects& /*objects*/) {
    require_at_most(layout.groups.size(), limits::bind_groups, "its group count");
    require_at_most(layout.constants.size(), 32, "its count of constant ranges");
    for (const ConstantRange& range : layout.constants) {
        require_at_most(std::uint64_t{range.offset} + range.size, limits::constant_bytes,
                        "the end of its push constants");
    }
}

void validate_object(const BindGroup& group, const Objects& objects) {
    const std::vector<BindingLayout>& bindings = need(objects, group.layout, "its layout").bindings;
    if (const Buffer* buffer = objects.find(group.memory.buffer)) {
        require_bytes(*buffer, {group.memory.offset, group.memory.size}, "it lies in");
    }
    if (!group.parts.empty()) {
        validate_parts(group, bindings, objects);
    }
    auto binding = bindings.begin();
    const Descriptor* previous = nullptr;
    for (const Descriptor& descriptor : group.descriptors) {
        try {
            require(previous == nullptr || slot_of(*previous) < slot_of(descriptor),
                    "it is repeated or out of order");
            while (binding != bindings.end() && binding->binding < descriptor.binding) {
                ++binding;
            }
            require(binding != bindings.end() && binding->binding == descriptor.binding,
                    "the layout has no such binding");
            validate_descriptor(descriptor, *binding, objects);
        } catch (const BadInput& error) {
            reject("binding {}, element {}: {}", descriptor.binding, descriptor.element,
                   error.what());
        }
        previous = &descriptor;
    }
}

void validate_object(const RenderState& state, const Objects& /*objects*/) {
    require_sample_count(state.samples);
    const ShadingRate& rate = state.shading_rate;
    require(std::max(rate.width_log2, rate.height_log2) <= 2 &&
                std::max(rate.with_primitive, rate.with_attachment) <= 4,
            "its shading rate is none of Vulkan's");
    require_at_most(state.blends.size(), limits::color_attachments, "its blend count");
    require_at_most(state.vertex_bindings.size(), limits::vertex_inputs, "its binding count");
    require_at_most(state.vertex_attributes.size(), limits::vertex_inputs, "its attribute count");
    for (const VertexBinding& binding : state.vertex_bindings) {
        require_at_most(binding.binding, limits::vertex_inputs - 1, "a vertex binding");
    }
    for (const VertexAttribute& attribute : state.vertex_attributes) {
        require_at_most(attribute.binding, limits::vertex_inputs - 1, "a vertex binding");
        require_at_most(attribute.location, limits::vertex_inputs - 1, "a vertex location");
        if (aspects_of(attribute.format) != Aspect::Color ||
            format_info(attribute.format).block != Extent3{1, 1, 1}) {
            reject("a vertex attribute can't have format {}", to_string(attribute.format));
        }
    }
    if (state.topology == PrimitiveTopology::PatchList) {
        require_at_most(state.patch_points, limits::patch_points, "its patch size");
    }
}

void validate_object(const DynamicState& state, const Objects& /*objects*/) {
    require_at_most(state.viewports.size(), limits::viewports, "its viewport count");
    require_at_most(state.scissors.size(), limits::viewports, "its scissor count");
}

void validate_object(const Geometry& geometry, const Objects& objects) {
    require_at_most(geometry.vertices.size(), limits::vertex_inputs, "its vertex buffer count");
    for (const BufferRange& range : geometry.vertices) {
        if (const Buffer* buffer = objects.find(range.buffer)) {
            require_bytes(*buffer, {range.offset, range.size}, "its vertices are");
        }
    }
    if (const Buffer* buffer = objects.find(geometry.indices.buffer)) {
        require_bytes(*buffer, {geometry.indices.offset, geometry.indices.size}, "its indices are");
        require(geometry.index_type != IndexType::None, "its indices have no type");
    }
}

} // namespace barrier::validation
