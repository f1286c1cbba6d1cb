// Draws, dispatches, and all else that needs descriptors.
#include <bit>
#include <cstring>

#include "backends/d3d12/shaders/blit.h"
#include "format/formats.h"

#include "backends/d3d12/device/encoder.h"
#include "backends/d3d12/device/fixed_function.h"

namespace barrier::backends::d3d12 {
namespace {

using Vector = std::array<std::uint32_t, 4>;

/// Adds to what shaders expect in the sizes at a slot's register.
void note_sizes(const Slot& slot, const Bound& bound, Vector& sizes) {
    if (bound.sampler != nullptr) {
        sizes[3] |= bound.sampler->unnormalized ? unnormalized_bit : 0;
    } else if (const Resource* texture = bound.view.texture) {
        const ImageRange& range = bound.view.range;
        const auto [width, height, depth] = mip_extent(*texture->image, range.first_mip);
        sizes = {width, height,
                 bound.view.type == ImageViewType::Type3D      ? depth
                 : bound.view.type == ImageViewType::CubeArray ? range.layers / 6
                                                               : range.layers,
                 std::max(range.mips, texture->image->samples)};
    } else if (bound.bytes.buffer != nullptr) {
        sizes[0] = static_cast<std::uint32_t>(
            bound.bytes.size /
            (slot.kind == SlotKind::Texels ? format_info(bound.texel_format).block_bytes : 1));
    }
}

/// The slots of an array's counters follow those of its buffers.
Bound with_counter(const std::vector<Slot>& slots, const std::vector<Bound>& bound,
                   std::size_t index) {
    Bound joined = bound[index];
    const std::size_t other = index + slots[index].native->count;
    if (other < slots.size() && slots[other].native->kind == RegisterKind::Counter) {
        joined.counter = bound[other].bytes;
    }
    return joined;
}

void set_root_view(ID3D12GraphicsCommandList& list, bool compute, bool unordered, UINT parameter,
                   D3D12_GPU_VIRTUAL_ADDRESS address) {
    if (compute) {
        unordered ? list.SetComputeRootUnorderedAccessView(parameter, address)
                  : list.SetComputeRootShaderResourceView(parameter, address);
    } else {
        unordered ? list.SetGraphicsRootUnorderedAccessView(parameter, address)
                  : list.SetGraphicsRootShaderResourceView(parameter, address);
    }
}

Targets only(const TextureView& view) {
    return view.texture->is_depth() ? Targets{.depth = view} : Targets{.colors = {view}};
}

std::array<float, 4> clear_color(Format format, ClearValue value) {
    const Numeric numeric = format_info(format).channels.at(0).numeric;
    const auto channel = [&](std::uint32_t bits) {
        return numeric == Numeric::Uint || numeric == Numeric::Sint ? static_cast<float>(bits)
                                                                    : std::bit_cast<float>(bits);
    };
    return {channel(value.r), channel(value.g), channel(value.b), channel(value.a)};
}

} // namespace

void Encoder::set_targets(const Targets& targets) {
    if (targets_ == targets) {
        return;
    }
    targets_ = targets;
    std::vector<Views::Handle> colors;
    for (const TextureView& color : targets.colors) {
        colors.push_back(shared_.colors.start[colors.size()]);
        shared_.views.write_color_target(color, colors.back());
    }
    const Views::Handle depth = shared_.depth.start[0];
    if (targets.depth.texture != nullptr) {
        shared_.views.write_depth_target(targets.depth, targets.depth_read_only, depth);
    }
    list_.OMSetRenderTargets(static_cast<UINT>(colors.size()), colors.data(), FALSE,
                             targets.depth.texture != nullptr ? &depth : nullptr);
}

void Encoder::add(const ClearTarget& clear) {
    const auto& [view, value, area] = clear;
    const D3D12_RECT rect = to_d3d12(area);
    // Only a clear of everything initializes a placed texture.
    const Extent3 extent = mip_extent(*view.texture->image, view.range.first_mip);
    const UINT rects = area == Rect{0, 0, extent.width, extent.height} ? 0 : 1;
    targets_.reset();
    if (view.texture->is_depth()) {
        const Aspect aspects = view.range.aspects;
        shared_.views.write_depth_target(view, false, shared_.depth.start[0]);
        list_.ClearDepthStencilView(
            shared_.depth.start[0],
            (any(aspects & Aspect::Depth) ? D3D12_CLEAR_FLAG_DEPTH : D3D12_CLEAR_FLAGS{}) |
                (any(aspects & Aspect::Stencil) ? D3D12_CLEAR_FLAG_STENCIL : D3D12_CLEAR_FLAGS{}),
            std::bit_cast<float>(value.r), static_cast<UINT8>(value.g), rects,
            rects != 0 ? &rect : nullptr);
    } else {
        shared_.views.write_color_target(view, shared_.colors.start[0]);
        list_.ClearRenderTargetView(shared_.colors.start[0], clear_color(view.format, value).data(),
                                    rects, rects != 0 ? &rect : nullptr);
    }
}

void Encoder::write_constants(std::span<const std::byte> bytes, std::uint64_t size,
                              Views::Handle to) {
    size = round_up(std::max<std::uint64_t>({size, bytes.size(), 1}), constants_alignment);
    const Staged staged = batch_.stage(size);
    std::memset(staged.bytes, 0, size);
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(staged.bytes));
    shared_.views.write_constants(staged.buffer->GetGPUVirtualAddress() + staged.offset, size, to);
}

void Encoder::write_view(const Slot& slot, const Bound& bound, Views::Handle to) {
    if (slot.kind != SlotKind::Constants) {
        shared_.views.write(slot, bound, to);
    } else if (bound.bytes.buffer == nullptr) {
        write_constants(std::as_bytes(bound.inline_bytes), 0, to);
    } else {
        shared_.views.write_constants(memory_.address(bound.bytes), bound.bytes.size, to);
    }
}

void Encoder::bind_native(const ShaderRun& run) {
    const bool compute = run.pipeline->stages[0].shader.stage == ShaderStage::Compute;
    UINT parameter = 0;
    for (std::size_t stage = 0; stage < run.bound.size(); ++stage) {
        const std::vector<Slot>& slots = run.pipeline->stages[stage].slots;
        const std::vector<Bound>& bound = run.bound[stage];
        // Of the slots for which `belongs` holds.
        const auto set_table = [&](auto belongs) {
            std::vector<std::size_t> taken;
            std::vector<const Sampler*> samplers;
            for (std::size_t index = 0; index < slots.size(); ++index) {
                if (slots[index].native->kind != RegisterKind::Counter && belongs(slots[index])) {
                    taken.push_back(index);
                    samplers.push_back(bound[index].sampler);
                }
            }
            if (taken.empty()) {
                return;
            }
            D3D12_GPU_DESCRIPTOR_HANDLE start{};
            if (slots[taken[0]].kind == SlotKind::Sampler) {
                start = write_samplers(samplers);
            } else {
                const DescriptorRun table = batch_.take_views(static_cast<UINT>(taken.size()));
                for (std::size_t at = 0; at < taken.size(); ++at) {
                    write_view(slots[taken[at]], with_counter(slots, bound, taken[at]), table[at]);
                }
                start = table.gpu;
            }
            compute ? list_.SetComputeRootDescriptorTable(parameter, start)
                    : list_.SetGraphicsRootDescriptorTable(parameter, start);
            ++parameter;
        };
        for (std::size_t index = 0; index < slots.size(); ++index) {
            const Slot& slot = slots[index];
            if (slot.is_in_root) {
                set_root_view(
                    list_, compute, slot.unordered, parameter++,
                    bound[index].bytes.buffer != nullptr ? memory_.address(bound[index].bytes) : 0);
            } else if (slot.element == 0 && has_own_parameter(slot)) {
                set_table([&](const Slot& other) { return other.native == slot.native; });
            }
        }
        for (const bool of_samplers : {false, true}) {
            set_table([&](const Slot& slot) {
                return !has_own_parameter(slot) && (slot.kind == SlotKind::Sampler) == of_samplers;
            });
        }
    }
}

D3D12_GPU_DESCRIPTOR_HANDLE Encoder::write_views(const ShaderRun& run, std::size_t stage,
                                                 Vector system) {
    const std::vector<Slot>& slots = run.pipeline->stages[stage].slots;
    const DescriptorRun table =
        batch_.take_views(first_slot_register + static_cast<UINT>(slots.size()));
    std::vector<Vector> facts(register_count(slots));
    facts[system_register] = system;
    std::size_t next = first_slot_register;
    for (std::size_t index = 0; index < slots.size(); ++index) {
        const Slot& slot = slots[index];
        const Bound& bound = run.bound[stage][index];
        note_sizes(slot, bound, facts[slot.shader_register]);
        if (slot.kind != SlotKind::Sampler) {
            write_view(slot, bound, table[next++]);
        }
    }
    write_constants(std::as_bytes(std::span(facts)), 0, table[system_register]);
    if (const Bytes& copied = run.copied_arguments; copied.buffer != nullptr) {
        shared_.views.write_constants(memory_.address(copied), copied.size,
                                      table[arguments_register]);
    } else {
        write_constants(std::as_bytes(std::span(run.arguments)), 0, table[arguments_register]);
    }
    write_constants(std::as_bytes(run.constants), run.pipeline->constant_bytes,
                    table[push_constants_register]);
    return table.gpu;
}

D3D12_GPU_DESCRIPTOR_HANDLE Encoder::write_samplers(const std::vector<const Sampler*>& samplers) {
    const auto [entry, is_new] = batch_.sampler_tables.try_emplace(samplers);
    if (is_new) {
        const DescriptorRun table = batch_.take_samplers(static_cast<UINT>(samplers.size()));
        for (std::size_t index = 0; index < samplers.size(); ++index) {
            shared_.views.write(samplers[index], table[index]);
        }
        entry->second = table.gpu;
    }
    return entry->second;
}

void Encoder::bind(const ShaderRun& run, ReadyPipeline pipeline, Vector system) {
    const std::vector<StageSlots>& stages = run.pipeline->stages;
    std::vector<std::vector<const Sampler*>> samplers(stages.size());
    UINT view_count = 0;
    UINT sampler_count = 0;
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
        for (std::size_t index = 0; index < stages[stage].slots.size(); ++index) {
            if (stages[stage].slots[index].kind == SlotKind::Sampler) {
                samplers[stage].push_back(run.bound[stage][index].sampler);
                ++sampler_count;
            }
        }
        view_count += first_slot_register + static_cast<UINT>(stages[stage].slots.size());
    }
    batch_.reserve_descriptors(view_count, sampler_count);

    const bool compute = stages[0].shader.stage == ShaderStage::Compute;
    if (std::exchange(state_, pipeline.state) != pipeline.state) {
        list_.SetPipelineState(pipeline.state);
        compute ? list_.SetComputeRootSignature(pipeline.root)
                : list_.SetGraphicsRootSignature(pipeline.root);
    }
    if (run.pipeline->is_native) {
        bind_native(run);
        return;
    }
    UINT parameter = 0;
    const auto set_table = [&](D3D12_GPU_DESCRIPTOR_HANDLE table) {
        compute ? list_.SetComputeRootDescriptorTable(parameter, table)
                : list_.SetGraphicsRootDescriptorTable(parameter, table);
        ++parameter;
    };
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
        set_table(write_views(run, stage, system));
        if (!samplers[stage].empty()) {
            set_table(write_samplers(samplers[stage]));
        }
    }
}

void Encoder::add(const Blit& blit) {
    static const Sampler linear{.mag_filter = Filter::Linear,
                                .min_filter = Filter::Linear,
                                .address_u = SamplerAddressMode::ClampToEdge,
                                .address_v = SamplerAddressMode::ClampToEdge,
                                .address_w = SamplerAddressMode::ClampToEdge};
    const bool stencil = blit.to.range.aspects == Aspect::Stencil;
    if (stencil) {
        add(ClearTarget{blit.to, {}, blit.rect});
    }
    const Targets targets = only(blit.to);
    set_targets(targets);
    const auto real = [](auto number) { return static_cast<float>(number); };
    const auto [x, y, width, height] = blit.rect;
    set_dynamic_state(list_, {},
                      {.viewports = {{real(x), real(y), real(width), real(height), 0, 1}},
                       .scissors = {blit.rect},
                       .stencil_front = {.reference = 0xff}},
                      blit.rect, PrimitiveTopology::TriangleList);
    for (std::uint32_t bit = stencil ? 0x80 : 1; bit != 0; bit >>= 1U) {
        const auto constants = std::bit_cast<std::array<std::uint8_t, sizeof(BlitConstants)>>(
            BlitConstants{blit.origin, bit, blit.scale, {real(x), real(y)}, blit.value});
        bind({&blit_slots(), {{}, {{.view = blit.from}, {.sampler = &linear}}}, constants},
             shared_.pipelines.get(blit, targets, bit), {});
        list_.DrawInstanced(3, 1, 0, 0);
    }
}

void Encoder::run_indirect(const IndirectArguments& arguments, D3D12_INDIRECT_ARGUMENT_TYPE type) {
    const auto& [commands, count, stride, counter] = arguments;
    list_.ExecuteIndirect(shared_.pipelines.indirect(type, stride), count,
                          memory_.get(*commands.buffer), commands.offset,
                          counter.buffer != nullptr ? memory_.get(*counter.buffer) : nullptr,
                          counter.offset);
}

void Encoder::add(const DispatchCall& call) {
    const auto [x, y, z] = call.groups;
    bind(call.run, shared_.pipelines.get(call, shared_.objects), call.run.system);
    if (call.run.indirect.commands.buffer != nullptr) {
        run_indirect(call.run.indirect, D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH);
    } else if (std::max({x, y, z}) > D3D12_CS_DISPATCH_MAX_THREAD_GROUPS_PER_DIMENSION) {
        refuse("a dispatch of more than 65,535 groups along an axis");
    } else {
        list_.Dispatch(x, y, z);
    }
}

void Encoder::set_geometry(const DrawCall& call, const RenderState& state) {
    for (const VertexBinding& binding : state.vertex_bindings) {
        if (binding.binding < call.vertices.size() &&
            call.vertices[binding.binding].buffer != nullptr) {
            const Bytes& bytes = call.vertices[binding.binding];
            const D3D12_VERTEX_BUFFER_VIEW view{memory_.address(bytes),
                                                static_cast<UINT>(bytes.size), binding.stride};
            list_.IASetVertexBuffers(binding.binding, 1, &view);
        }
    }
    if (call.indices.buffer != nullptr) {
        const D3D12_INDEX_BUFFER_VIEW view{
            memory_.address(call.indices), static_cast<UINT>(call.indices.size),
            call.index_type == IndexType::Uint16 ? DXGI_FORMAT_R16_UINT : DXGI_FORMAT_R32_UINT};
        list_.IASetIndexBuffer(&view);
    }
}

void Encoder::add(const DrawCall& call) {
    const Draw& draw = *call.draw;
    const RenderState& state = shared_.objects.get(draw.state);
    const ReadyPipeline pipeline = shared_.pipelines.get(call, shared_.objects);
    set_targets(call.targets);
    const bool flips = set_dynamic_state(list_, state, dynamic_state_of(draw, shared_.objects),
                                         call.area, pipeline.primitives);
    bind(call.run, pipeline, {flips, state.depth_negative_one_to_one, 0, call.run.system[3]});
    set_geometry(call, state);
    if (call.run.indirect.commands.buffer != nullptr) {
        run_indirect(call.run.indirect, draw.indexed ? D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED
                                                     : D3D12_INDIRECT_ARGUMENT_TYPE_DRAW);
    } else if (draw.indexed) {
        list_.DrawIndexedInstanced(draw.count, draw.instances, draw.first, draw.vertex_offset,
                                   draw.first_instance);
    } else if (state.topology == PrimitiveTopology::TriangleFan) {
        list_.DrawIndexedInstanced(3 * (draw.count - 2), draw.instances, 0,
                                   static_cast<INT>(draw.first), draw.first_instance);
    } else {
        list_.DrawInstanced(draw.count, draw.instances, draw.first, draw.first_instance);
    }
}

} // namespace barrier::backends::d3d12
