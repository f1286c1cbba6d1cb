// A scenario's transfers, dispatches and passes.
#include <algorithm>
#include <bit>
#include <cstring>

#include "format/formats.h"
#include "tests/support/scenario/shaders.h"

namespace barrier {
namespace {

Layout layout_or(const Part& part, Layout dedicated) {
    return part.layout == Layout::Undefined ? dedicated : part.layout;
}

ImageLayers first_mip(const Part& image) {
    const ImageRange& range = image.range;
    return {range.aspects, range.first_mip, range.first_layer, range.layers};
}

Offset3 far_corner(Extent3 extent) {
    return {static_cast<std::int32_t>(extent.width), static_cast<std::int32_t>(extent.height), 1};
}

bool is_depth(const Part& image) { return any(image.range.aspects & Aspect::Depth); }

DescriptorType descriptor_type(const Act& act) {
    switch (act.kind) {
    case Act::Kind::Uniform: return DescriptorType::UniformBuffer;
    case Act::Kind::DynamicUniform: return DescriptorType::UniformBufferDynamic;
    case Act::Kind::Sample: return DescriptorType::SampledImage;
    case Act::Kind::InputAttachment: return DescriptorType::InputAttachment;
    default:
        return act.part.image != ImageId::None ? DescriptorType::StorageImage
                                               : DescriptorType::StorageBuffer;
    }
}

/// Nothing of any buffer, if there is no such act.
BufferRange range_for(const std::vector<Act>& acts, Act::Kind kind) {
    const auto act =
        std::find_if(acts.begin(), acts.end(), [&](const Act& each) { return each.kind == kind; });
    return act == acts.end()
               ? BufferRange{}
               : BufferRange{act->part.buffer, act->part.bytes.offset, act->part.bytes.size};
}

Indirect indirect_for(const std::vector<Act>& acts) {
    const BufferRange range = range_for(acts, Act::Kind::Arguments);
    return {.buffer = range.buffer, .offset = range.offset};
}

} // namespace

Extent3 Scenario::extent_of(const Part& image) const {
    return mip_extent(shape_of(image), image.range.first_mip);
}

ImageViewId Scenario::view(const Part& image, ImageViewType type) {
    return builder_.share(ImageView{.image = image.image,
                                    .type = type,
                                    .format = shape_of(image).format,
                                    .range = image.range});
}

sync::Place Scenario::fill(const Part& buffer, std::uint32_t value) {
    return add(FillBuffer{buffer.buffer, buffer.bytes, value});
}

sync::Place Scenario::clear(const Part& image) {
    return add(
        ClearImage{image.image, layout_or(image, Layout::TransferDst), {line_}, {image.range}});
}

sync::Place Scenario::copy(const Part& from, const Part& to) {
    const Layout source = layout_or(from, Layout::TransferSrc);
    const Layout destination = layout_or(to, Layout::TransferDst);
    const auto region = [&](const Part& buffer, const Part& image) {
        return BufferImageCopy{.buffer_offset = buffer.bytes.offset,
                               .layers = first_mip(image),
                               .extent = extent_of(image)};
    };
    if (from.image == ImageId::None && to.image == ImageId::None) {
        const std::uint64_t size = std::min(from.bytes.size, to.bytes.size);
        return add(
            CopyBuffer{from.buffer, to.buffer, {{from.bytes.offset, to.bytes.offset, size}}});
    }
    if (from.image == ImageId::None) {
        return add(CopyBufferToImage{from.buffer, to.image, destination, {region(from, to)}});
    }
    if (to.image == ImageId::None) {
        return add(CopyImageToBuffer{from.image, source, to.buffer, {region(to, from)}});
    }
    return add(CopyImage{from.image,
                         source,
                         to.image,
                         destination,
                         {{first_mip(from), {}, first_mip(to), {}, extent_of(to)}}});
}

sync::Place Scenario::blit(const Part& from, const Part& to) {
    return add(BlitImage{.src = from.image,
                         .src_layout = layout_or(from, Layout::TransferSrc),
                         .dst = to.image,
                         .dst_layout = layout_or(to, Layout::TransferDst),
                         .regions = {{.src_layers = first_mip(from),
                                      .src_to = far_corner(extent_of(from)),
                                      .dst_layers = first_mip(to),
                                      .dst_to = far_corner(extent_of(to))}}});
}

sync::Place Scenario::resolve(const Part& from, const Part& to) {
    return add(ResolveImage{from.image,
                            layout_or(from, Layout::TransferSrc),
                            to.image,
                            layout_or(to, Layout::TransferDst),
                            {{first_mip(from), {}, first_mip(to), {}, extent_of(to)}}});
}

Descriptor Scenario::describe(const Act& act, std::uint32_t binding) {
    const Part& part = act.part;
    if (part.image == ImageId::None) {
        return {.binding = binding,
                .buffer = part.buffer,
                .offset = act.kind == Act::Kind::DynamicUniform ? 0 : part.bytes.offset,
                .size = part.bytes.size};
    }
    const bool is_input = act.kind == Act::Kind::InputAttachment;
    const bool is_storage = descriptor_type(act) == DescriptorType::StorageImage;
    return {.binding = binding,
            .view = view(part, is_input ? ImageViewType::Type2D : ImageViewType::Type2DArray),
            .layout = layout_or(part, is_storage ? Layout::General : Layout::ShaderReadOnly)};
}

Bindings Scenario::bind(const std::vector<Act>& acts, bool graphics) {
    const ShaderStage last_stage = graphics ? ShaderStage::Fragment : ShaderStage::Compute;
    Bindings bindings;
    BindGroupLayout layout;
    BindGroup group;
    std::vector<BoundAct> vertex_acts;
    std::vector<BoundAct> last_acts;
    for (const Act& act : acts) {
        if (act.kind == Act::Kind::Vertices) {
            vertex_acts.push_back({act});
        }
        if (act.kind >= Act::Kind::Vertices) {
            continue;
        }
        const auto binding = static_cast<std::uint32_t>(layout.bindings.size());
        (act.in_vertex_shader ? vertex_acts : last_acts)
            .push_back({act, binding, is_depth(act.part)});
        layout.bindings.push_back({binding, descriptor_type(act), 1,
                                   act.in_vertex_shader ? ShaderStage::Vertex : last_stage});
        group.descriptors.push_back(describe(act, binding));
        if (act.kind == Act::Kind::ReadEither) {
            layout.bindings.back().count = 2;
            group.descriptors.emplace_back(describe(reads(act.other), binding)).element = 1;
        } else if (act.kind == Act::Kind::DynamicUniform) {
            bindings.dynamic_offsets.push_back(static_cast<std::uint32_t>(act.part.bytes.offset));
        }
    }
    group.layout = builder_.share(layout);

    const ShaderStage stages = graphics ? ShaderStage::Vertex | last_stage : last_stage;
    Pipeline pipeline{.layout = builder_.share(PipelineLayout{
                          .groups = {group.layout}, .constants = {{stages, 0, sizeof line_}}})};
    for_each_flag(stages, [&](ShaderStage stage) {
        const auto& code = scenario_shader(stage, stage == last_stage ? last_acts : vertex_acts);
        pipeline.shaders.push_back({stage, builder_.share(Shader{.spirv = code}), "main"});
    });
    bindings.pipeline = builder_.share(pipeline);
    bindings.groups = {builder_.share(group)};
    bindings.constants.resize(sizeof line_);
    std::memcpy(bindings.constants.data(), &line_, sizeof line_);
    return bindings;
}

sync::Place Scenario::dispatch(const std::vector<Act>& acts) {
    return add(Dispatch{
        .bindings = bind(acts, false), .groups = {1, 1, 1}, .indirect = indirect_for(acts)});
}

Attachment Scenario::attach(const Target& target) {
    const bool depth = is_depth(target.part);
    const Layout layout = depth ? Layout::DepthStencilAttachment : Layout::ColorAttachment;
    Attachment attachment{view(target.part),
                          layout_or(target.part, layout),
                          target.load,
                          target.store,
                          {depth ? std::bit_cast<std::uint32_t>(1.0F) : line_}};
    if (target.resolve.image != ImageId::None) {
        attachment.resolve_view = view(target.resolve);
        attachment.resolve_layout = layout_or(target.resolve, layout);
        attachment.resolve_mode = ResolveMode::SampleZero;
    }
    return attachment;
}

sync::Place Scenario::begin_pass(const std::vector<Target>& targets, std::int32_t subpass,
                                 const std::vector<Part>& inputs) {
    pass_ = {.area = {0, 0, 8, 8}, .subpass = subpass};
    pass_samples_ = 1;
    for (const Target& target : targets) {
        (is_depth(target.part) ? pass_.depth : pass_.colors.emplace_back()) = attach(target);
        pass_.area.width = pass_.area.height =
            std::min(pass_.area.width, extent_of(target.part).width);
        pass_samples_ = shape_of(target.part).samples;
    }
    for (const Part& input : inputs) {
        pass_.inputs.push_back({view(input, ImageViewType::Type2D),
                                layout_or(input, Layout::ShaderReadOnly), input.range.aspects});
    }
    return add(pass_);
}

sync::Place Scenario::draw(const std::vector<Act>& acts) {
    const bool has_depth = pass_.depth.view != ImageViewId::None;
    RenderState state{.samples = pass_samples_,
                      .depth_test = has_depth,
                      .depth_write =
                          has_depth && pass_.depth.layout != Layout::DepthStencilReadOnly,
                      .depth_compare = CompareOp::LessOrEqual};
    Geometry geometry{.indices = range_for(acts, Act::Kind::Indices)};
    if (const BufferRange range = range_for(acts, Act::Kind::Vertices); range.size != 0) {
        geometry.vertices = {range};
        state.vertex_bindings = {{.stride = 4}};
        state.vertex_attributes = {{.format = Format::R32Uint}};
    }
    const auto size = static_cast<float>(pass_.area.width);
    return add(Draw{.bindings = bind(acts, true),
                    .state = builder_.share(state),
                    .dynamic = builder_.share(DynamicState{.viewports = {{0, 0, size, size, 0, 1}},
                                                           .scissors = {pass_.area}}),
                    .geometry = builder_.share(geometry),
                    .indexed = geometry.indices.size != 0,
                    .count = 3,
                    .indirect = indirect_for(acts)});
}

sync::Place Scenario::end_pass() { return add(EndPass{}); }

sync::Place Scenario::render(const std::vector<Target>& targets, const std::vector<Act>& acts) {
    begin_pass(targets);
    const sync::Place place = draw(acts);
    end_pass();
    return place;
}

} // namespace barrier
