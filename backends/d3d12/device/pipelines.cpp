#include <bit>
#include <deque>

#include <fmt/core.h>

#include "backends/d3d12/shaders/blit.h"
#include "backends/d3d12/shaders/cache.h"
#include "backends/d3d12/shaders/hlsl.h"
#include "backends/d3d12/shaders/hlsl_text.h"
#include "format/error.h"

#include "backends/d3d12/device/fixed_function.h"
#include "backends/d3d12/device/pipelines.h"

namespace barrier::backends::d3d12 {
namespace {

D3D12_DESCRIPTOR_RANGE_TYPE range_type(const Slot& slot) {
    return slot.kind == SlotKind::Sampler     ? D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER
           : slot.kind == SlotKind::Constants ? D3D12_DESCRIPTOR_RANGE_TYPE_CBV
           : slot.unordered                   ? D3D12_DESCRIPTOR_RANGE_TYPE_UAV
                                              : D3D12_DESCRIPTOR_RANGE_TYPE_SRV;
}

Com<ID3D12RootSignature> create_root_signature(const Device& device, const PipelineSlots& slots) {
    using Ranges = std::vector<D3D12_DESCRIPTOR_RANGE>;
    std::deque<Ranges> tables;
    std::vector<D3D12_ROOT_PARAMETER> parameters;
    for (const StageSlots& stage : slots.stages) {
        Ranges& views =
            tables.emplace_back(Ranges{{D3D12_DESCRIPTOR_RANGE_TYPE_CBV, first_slot_register}});
        Ranges& samplers = tables.emplace_back();
        for (const Slot& slot : stage.slots) {
            (slot.kind == SlotKind::Sampler ? samplers : views)
                .push_back({range_type(slot), 1, slot.shader_register, 0,
                            D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND});
        }
        for (const Ranges* ranges : {&views, &samplers}) {
            D3D12_ROOT_PARAMETER parameter{D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE};
            parameter.DescriptorTable = {static_cast<UINT>(ranges->size()), ranges->data()};
            parameter.ShaderVisibility =
                stage.shader.stage == ShaderStage::Vertex     ? D3D12_SHADER_VISIBILITY_VERTEX
                : stage.shader.stage == ShaderStage::Fragment ? D3D12_SHADER_VISIBILITY_PIXEL
                                                              : D3D12_SHADER_VISIBILITY_ALL;
            if (!ranges->empty()) {
                parameters.push_back(parameter);
            }
        }
    }
    const D3D12_ROOT_SIGNATURE_DESC description{
        static_cast<UINT>(parameters.size()), parameters.data(), 0, nullptr,
        D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT};
    ID3DBlob* blob = nullptr;
    check(device.runtime().serialize_root_signature(&description, D3D_ROOT_SIGNATURE_VERSION_1,
                                                    &blob, nullptr),
          "serialize a root signature");
    const std::string bytes = take_blob(blob);
    return create<ID3D12RootSignature>("a root signature", [&](REFIID iid, void** out) {
        return device->CreateRootSignature(0, bytes.data(), bytes.size(), iid, out);
    });
}

const char* profile_of(ShaderStage stage) {
    return stage == ShaderStage::Vertex     ? "vs_5_1"
           : stage == ShaderStage::Fragment ? "ps_5_1"
                                            : "cs_5_1";
}

bool sets_a_point_size(const std::string& code) {
    return std::ranges::any_of(lines_of(code), [](const std::string& line) {
        return mentions(line, "gl_PointSize = ") && !line.ends_with(" = 1.0f;");
    });
}

D3D12_SHADER_BYTECODE bytecode_of(const std::map<ShaderStage, std::string>& all,
                                  ShaderStage stage) {
    const auto found = all.find(stage);
    return found != all.end() ? D3D12_SHADER_BYTECODE{found->second.data(), found->second.size()}
                              : D3D12_SHADER_BYTECODE{};
}

void add_to_key(std::vector<std::uint32_t>& key, const Targets& targets) {
    const auto add = [&](const TextureView& view) {
        key.insert(key.end(), {raw(view.format), raw(view.range.aspects),
                               view.texture != nullptr ? view.texture->image->samples : 0});
    };
    std::ranges::for_each(targets.colors, add);
    add(targets.depth);
}

} // namespace

const PipelineSlots& blit_slots() {
    static const PipelineSlots slots{
        .stages = {{{ShaderStage::Vertex}},
                   {{ShaderStage::Fragment},
                    {{.shader_register = first_slot_register, .kind = SlotKind::Texture},
                     {.shader_register = first_slot_register, .kind = SlotKind::Sampler}}}},
        .constant_bytes = sizeof(BlitConstants)};
    return slots;
}

const DynamicState& dynamic_state_of(const Draw& draw, const Objects& objects) {
    static const DynamicState none;
    const DynamicState* found = objects.find(draw.dynamic);
    return found != nullptr ? *found : none;
}

Pipelines::Program& Pipelines::program(const PipelineSlots& slots, const Objects& objects) {
    if (const auto known = programs_.find(slots.pipeline); known != programs_.end()) {
        return known->second;
    }
    Program result{create_root_signature(device_, slots)};
    Varyings varyings;
    for (const ShaderStage kind :
         {ShaderStage::Compute, ShaderStage::Fragment, ShaderStage::Vertex}) {
        const auto stage = std::ranges::find(
            slots.stages, kind, [](const StageSlots& each) { return each.shader.stage; });
        if (stage == slots.stages.end()) {
            continue;
        }
        const std::string name = shader_text(stage->shader, slots.pipeline, objects);
        CrossShader shader;
        try {
            shader = cross_compile(objects.get(stage->shader.shader), *stage);
            guard_loops(shader);
            bind_resources(shader, *stage);
            add_entry_point(shader, kind, varyings);
        } catch (const Unavailable& construct) {
            throw Unavailable(name + " does not translate to HLSL: " + construct.what());
        }
        result.sizes_points |= sets_a_point_size(shader.code);
        result.bytecode[kind] = compile_cached(shader.code, profile_of(kind), name);
    }
    for (const auto& [location, varying] : varyings) {
        result.has_flat_inputs |= mentions(varying.interpolation, "nointerpolation");
    }
    return programs_[slots.pipeline] = std::move(result);
}

Com<ID3D12PipelineState> Pipelines::link(const Program& program, const std::string& name,
                                         D3D12_GRAPHICS_PIPELINE_STATE_DESC description) {
    description.pRootSignature = program.root.get();
    description.VS = bytecode_of(program.bytecode, ShaderStage::Vertex);
    description.PS = bytecode_of(program.bytecode, ShaderStage::Fragment);
    auto state = create<ID3D12PipelineState>('"' + name + '"', [&](REFIID iid, void** out) {
        return device_->CreateGraphicsPipelineState(&description, iid, out);
    });
    set_debug_name(*state, name);
    return state;
}

ReadyPipeline Pipelines::get(const DispatchCall& call, const Objects& objects) {
    Program& code = program(*call.run.pipeline, objects);
    Com<ID3D12PipelineState>& state = code.states[{}];
    if (!state) {
        const std::string name = objects.name(call.run.pipeline->pipeline);
        const D3D12_COMPUTE_PIPELINE_STATE_DESC description{
            code.root.get(), bytecode_of(code.bytecode, ShaderStage::Compute)};
        state = create<ID3D12PipelineState>('"' + name + '"', [&](REFIID iid, void** out) {
            return device_->CreateComputePipelineState(&description, iid, out);
        });
        set_debug_name(*state, name);
    }
    return {code.root.get(), state.get()};
}

ReadyPipeline Pipelines::get(const DrawCall& call, const Objects& objects) {
    Program& code = program(*call.run.pipeline, objects);
    const DynamicState& dynamic = dynamic_state_of(*call.draw, objects);
    const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
    Key key{raw(call.draw->state),
            call.draw->indexed ? raw(call.index_type) + 1 : 0,
            call.targets.depth_read_only,
            bits(dynamic.line_width),
            bits(dynamic.depth_bias_constant),
            bits(dynamic.depth_bias_clamp),
            bits(dynamic.depth_bias_slope),
            dynamic.stencil_front.reference == dynamic.stencil_back.reference};
    for (const StencilValues& face : {dynamic.stencil_front, dynamic.stencil_back}) {
        key.insert(key.end(), {face.compare_mask, face.write_mask});
    }
    add_to_key(key, call.targets);
    Com<ID3D12PipelineState>& ready = code.states[key];
    if (!ready) {
        const RenderState& state = objects.get(call.draw->state);
        const std::string name = objects.name(call.run.pipeline->pipeline);
        if (state.topology == PrimitiveTopology::PointList && code.sizes_points) {
            refuse(fmt::format("points of more than one pixel, which \"{}\" may draw", name));
        }
        if (state.provoking_vertex_last && code.has_flat_inputs) {
            refuse(fmt::format("flat values from the last vertex, which \"{}\" takes", name));
        }
        const std::vector<D3D12_INPUT_ELEMENT_DESC> inputs =
            describe_inputs(state, call.run.pipeline->input_locations);
        D3D12_GRAPHICS_PIPELINE_STATE_DESC description =
            describe_fixed_function(state, dynamic, call);
        description.InputLayout = {inputs.data(), static_cast<UINT>(inputs.size())};
        ready = link(code, name, description);
    }
    return {code.root.get(), ready.get()};
}

ReadyPipeline Pipelines::get(const Blit& blit, const Targets& targets, std::uint32_t stencil_bit) {
    const std::string source = blit_pixel_shader(blit);
    Program& code = blits_[source];
    if (!code.root) {
        code.bytecode = {
            {ShaderStage::Vertex, compile_cached(blit_vertex_shader, "vs_5_1", "a blit")},
            {ShaderStage::Fragment, compile_cached(source, "ps_5_1", "a blit")}};
        code.root = create_root_signature(device_, blit_slots());
    }
    Key key{stencil_bit};
    add_to_key(key, targets);
    Com<ID3D12PipelineState>& ready = code.states[key];
    if (!ready) {
        D3D12_GRAPHICS_PIPELINE_STATE_DESC description = describe_plain_drawing(targets);
        D3D12_DEPTH_STENCIL_DESC& tests = description.DepthStencilState;
        if (blit.to.range.aspects == Aspect::Depth) {
            tests.DepthEnable = TRUE;
            tests.DepthWriteMask = D3D12_DEPTH_WRITE_MASK_ALL;
        } else if (blit.to.range.aspects == Aspect::Stencil) {
            tests.StencilEnable = TRUE;
            tests.StencilWriteMask = static_cast<UINT8>(stencil_bit);
            tests.FrontFace.StencilPassOp = tests.BackFace.StencilPassOp = D3D12_STENCIL_OP_REPLACE;
        }
        ready = link(code, "blit", description);
    }
    return {code.root.get(), ready.get()};
}

ID3D12CommandSignature* Pipelines::indirect(D3D12_INDIRECT_ARGUMENT_TYPE type,
                                            std::uint32_t stride) {
    Com<ID3D12CommandSignature>& signature = signatures_[{type, stride}];
    if (!signature) {
        const D3D12_INDIRECT_ARGUMENT_DESC argument{type};
        const D3D12_COMMAND_SIGNATURE_DESC description{stride, 1, &argument};
        signature =
            create<ID3D12CommandSignature>("a command signature", [&](REFIID iid, void** out) {
                return device_->CreateCommandSignature(&description, nullptr, iid, out);
            });
    }
    return signature.get();
}

void Pipelines::forget(PipelineId pipeline, KeepAlive& dead) {
    if (auto node = programs_.extract(pipeline)) {
        dead.push_back(std::make_shared<Program>(std::move(node.mapped())));
    }
}

} // namespace barrier::backends::d3d12
