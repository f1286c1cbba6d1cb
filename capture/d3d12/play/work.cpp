// Draws and dispatches.
#include "capture/d3d12/play/player.h"

#include <bit>

#include "format/d3d12/states.h"

namespace barrier::interposer {
namespace {

constexpr std::uint32_t least_table_size = 64;

void set_topology(RenderState& state, D3D_PRIMITIVE_TOPOLOGY topology) {
    constexpr D3D_PRIMITIVE_TOPOLOGY first_patch = D3D_PRIMITIVE_TOPOLOGY_1_CONTROL_POINT_PATCHLIST;
    const auto* row = std::ranges::find(dxgi::topology_rows, std::min(topology, first_patch),
                                        &dxgi::TopologyRow::primitives);
    if (row == std::end(dxgi::topology_rows)) {
        unsupported("the topology " + std::to_string(topology));
    }
    state.topology = row->topology;
    state.patch_points = topology >= first_patch ? topology - first_patch + 1 : 0;
    state.primitive_restart = state.primitive_restart && dxgi::is_strip(state.topology);
}

} // namespace

const PipelineState::Variant& Player::use_pipeline(RootArguments& root, bool draws) {
    if (!settings.unknown_modes.empty()) {
        unsupported("after " + *settings.unknown_modes.begin());
    }
    auto& pipeline = registry_.need<PipelineState>(settings.pipeline);
    std::vector<UINT> strides;
    for (const VertexBinding& input : pipeline.recipe->state.vertex_bindings) {
        strides.push_back(settings.vertices.at(input.binding).StrideInBytes);
    }
    const auto variant = [&](std::uint32_t tables) -> const PipelineState::Variant& {
        const PipelineState::Key key(draws ? settings.topology : D3D_PRIMITIVE_TOPOLOGY{}, strides,
                                     tables);
        if (const auto known = pipeline.variants.find(key); known != pipeline.variants.end()) {
            return known->second;
        }
        PipelineDescription description = pipeline.recipe->description();
        description.name = pipeline.name;
        description.table_size = tables;
        description.root_constants = layout_of(root).constants;
        if (draws) {
            set_topology(description.state, settings.topology);
        }
        for (std::size_t index = 0; index < strides.size(); ++index) {
            description.state.vertex_bindings[index].stride = strides[index];
        }
        PipelineId id{};
        try {
            id = capture_.recorder.create_pipeline(description, site_);
        } catch (const BadInput& error) {
            pipeline.fault = error.what();
            throw;
        }
        const recording::PipelineData& made = *capture_.internals().get(id);
        return pipeline.variants[key] = {id, *made.registers, made.state.vertex_bindings};
    };
    const PipelineState::Variant& chosen = variant(
        std::bit_ceil(std::max(table_size(variant(least_table_size), root), least_table_size)));
    commands_.use(chosen.id, site_);
    bind(chosen, root);
    return chosen;
}

void Player::prepare_draw(bool indexed) {
    if (const std::pair targets(settings.colors, settings.depth);
        !is_in_pass_ && targets_ != targets) {
        std::vector<ImageSlice> colors;
        for (const SharedView& color : settings.colors) {
            colors.push_back(slice(color));
        }
        commands_.set_targets(colors, slice(settings.depth),
                              settings.depth ? settings.depth->read_only_aspects : Aspect{}, site_);
        targets_ = targets;
    }
    for (const VertexBinding& input : use_pipeline(settings.graphics, true).vertex_bindings) {
        const D3D12_VERTEX_BUFFER_VIEW& view = settings.vertices.at(input.binding);
        commands_.bind_vertices(
            input.binding, bytes_at(view.BufferLocation, view.SizeInBytes, Touch::Reads), site_);
    }
    if (const D3D12_INDEX_BUFFER_VIEW& view = settings.indices; indexed) {
        commands_.bind_indices(
            bytes_at(view.BufferLocation, view.SizeInBytes, Touch::Reads),
            view.Format == DXGI_FORMAT_R16_UINT ? IndexType::Uint16 : IndexType::Uint32, site_);
    }
    const DynamicState& fixed = registry_.need<PipelineState>(settings.pipeline).recipe->fixed;
    const DynamicState& set = settings.dynamic;
    commands_.set_viewports(set.viewports, site_)
        .set_scissors(set.scissors, site_)
        .set_blend_constants(set.blend_constants, site_)
        .set_depth_bounds(set.min_depth_bounds, set.max_depth_bounds, site_)
        .set_stencil({fixed.stencil_front.compare_mask, fixed.stencil_front.write_mask,
                      set.stencil_front.reference},
                     site_)
        .set_depth_bias(fixed.depth_bias_constant, fixed.depth_bias_slope, site_)
        .set_depth_bias_clamp(fixed.depth_bias_clamp, site_);
}

void Player::draw(UINT vertices, UINT instances, UINT first, UINT first_instance) {
    prepare_draw(false);
    commands_.draw(vertices, instances, first, first_instance, site_);
}

void Player::draw_indexed(UINT indices, UINT instances, UINT first, INT vertex_offset,
                          UINT first_instance) {
    prepare_draw(true);
    commands_.draw_indexed(indices, instances, first, vertex_offset, first_instance, site_);
}

void Player::dispatch(UINT x, UINT y, UINT z) {
    use_pipeline(settings.compute, false);
    commands_.dispatch(x, y, z, site_);
}

void Player::indirect(ID3D12CommandSignature* signature, UINT most, ID3D12Resource* arguments,
                      UINT64 offset, ID3D12Resource* counter, UINT64 counter_offset) {
    const auto& form = registry_.need<CommandSignatureState>(signature);
    const BufferSlice all =
        bytes(resource(arguments), offset, std::uint64_t{most} * form.stride, Touch::Reads);
    Indirect call{all.buffer, offset, most, form.stride};
    if (counter != nullptr) {
        call.count_buffer =
            bytes(resource(counter), counter_offset, sizeof(UINT), Touch::Reads).buffer;
        call.count_offset = counter_offset;
    }
    if (form.type == D3D12_INDIRECT_ARGUMENT_TYPE_DRAW) {
        prepare_draw(false);
        commands_.draw_indirect(call, site_);
    } else if (form.type == D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED) {
        prepare_draw(true);
        commands_.draw_indexed_indirect(call, site_);
    } else if (counter != nullptr) {
        unsupported("a count of dispatches");
    } else {
        use_pipeline(settings.compute, false);
        for (std::uint64_t index = 0; index < most; ++index) {
            commands_.dispatch_indirect({all.buffer, offset + index * form.stride}, site_);
        }
    }
}

} // namespace barrier::interposer
