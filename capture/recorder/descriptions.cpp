#include "capture/recorder/descriptions.h"

namespace barrier {

ImageSlice ImageSlice::mip(std::uint32_t first, std::uint32_t count) const {
    ImageSlice slice = *this;
    slice.range.first_mip = first;
    slice.range.mips = count;
    return slice;
}

ImageSlice ImageSlice::layer(std::uint32_t first, std::uint32_t count) const {
    ImageSlice slice = *this;
    slice.range.first_layer = first;
    slice.range.layers = count;
    return slice;
}

ImageSlice ImageSlice::aspect(Aspect aspects) const {
    ImageSlice slice = *this;
    slice.range.aspects = aspects;
    return slice;
}

ImageSlice ImageSlice::viewed_as(Format view_format, Swizzle view_swizzle) const {
    ImageSlice slice = *this;
    slice.format = view_format;
    slice.swizzle = view_swizzle;
    return slice;
}

Binding Binding::in_register(std::uint32_t index, std::uint32_t space, ShaderStage stages) const {
    Binding placed = *this;
    placed.hlsl = {index, space, stages};
    return placed;
}

Binding Binding::at(std::uint32_t binding_index, std::uint32_t array_element) const {
    Binding placed = *this;
    placed.binding = binding_index;
    placed.element = array_element;
    return placed;
}

Binding uniform(BufferSlice buffer) {
    return {.type = DescriptorType::UniformBuffer, .buffer = buffer};
}

Binding structured(BufferSlice buffer, Format texel_format) {
    return {.type = texel_format == Format::Undefined ? DescriptorType::StorageBuffer
                                                      : DescriptorType::UniformTexelBuffer,
            .buffer = buffer,
            .texel_format = texel_format};
}

Binding storage(BufferSlice buffer, Format texel_format) {
    return {.type = texel_format == Format::Undefined ? DescriptorType::StorageBuffer
                                                      : DescriptorType::StorageTexelBuffer,
            .buffer = buffer,
            .texel_format = texel_format,
            .writable = true};
}

Binding storage(ImageSlice image) {
    return {.type = DescriptorType::StorageImage, .image = image, .writable = true};
}

Binding sampled(ImageSlice image, SamplerId sampler) {
    return {.type = sampler == SamplerId::None ? DescriptorType::SampledImage
                                               : DescriptorType::CombinedImageSampler,
            .image = image,
            .sampler = sampler};
}

Binding sampler_only(SamplerId sampler) {
    return {.type = DescriptorType::Sampler, .sampler = sampler};
}

Binding acceleration_structure(StructureId top_level) {
    return {.type = DescriptorType::AccelerationStructure, .structure = top_level};
}

Binding null_descriptor(RegisterKind kind) {
    return {.type = kind == RegisterKind::Constants ? DescriptorType::UniformBuffer
                    : kind == RegisterKind::Sampler ? DescriptorType::Sampler
                                                    : DescriptorType::StorageBuffer,
            .writable = kind == RegisterKind::Unordered,
            .is_null = true};
}

Binding unbound() { return {.bound = false}; }

DepthTarget read_only(ImageSlice image) {
    return {.image = image,
            .load = LoadOp::Load,
            .store = StoreOp::None,
            .stencil_load = LoadOp::Load,
            .stencil_store = StoreOp::None};
}

} // namespace barrier
