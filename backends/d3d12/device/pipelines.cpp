#include <bit>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "backends/d3d12/shaders/blit.h"
#include "backends/d3d12/shaders/cache.h"

#include "backends/d3d12/device/assumptions.h"
#include "backends/d3d12/device/fixed_function.h"
#include "backends/d3d12/device/pipelines.h"

namespace barrier::backends::d3d12 {
namespace {

struct StageRow {
    ShaderStage stage;
    const char* profile;
    D3D12_SHADER_VISIBILITY visibility;
};

constexpr StageRow stage_rows[] = {
    {ShaderStage::Vertex, "vs_5_1", D3D12_SHADER_VISIBILITY_VERTEX},
    {ShaderStage::TessellationControl, "hs_5_1", D3D12_SHADER_VISIBILITY_HULL},
    {ShaderStage::TessellationEvaluation, "ds_5_1", D3D12_SHADER_VISIBILITY_DOMAIN},
    {ShaderStage::Geometry, "gs_5_1", D3D12_SHADER_VISIBILITY_GEOMETRY},
    {ShaderStage::Fragment, "ps_5_1", D3D12_SHADER_VISIBILITY_PIXEL},
    {ShaderStage::Compute, "cs_5_1", D3D12_SHADER_VISIBILITY_ALL},
};

const StageRow& stage_row(ShaderStage stage) {
    return *std::ranges::find(stage_rows, stage, &StageRow::stage);
}

D3D12_DESCRIPTOR_RANGE_TYPE range_type(const Slot& slot) {
    return slot.kind == SlotKind::Sampler     ? D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER
           : slot.kind == SlotKind::Constants ? D3D12_DESCRIPTOR_RANGE_TYPE_CBV
           : slot.unordered                   ? D3D12_DESCRIPTOR_RANGE_TYPE_UAV
                                              : D3D12_DESCRIPTOR_RANGE_TYPE_SRV;
}

using Ranges = std::vector<D3D12_DESCRIPTOR_RANGE>;

void add_native_parameter(const Slot& slot, ShaderStage stage, std::deque<Ranges>& tables,
                          std::vector<D3D12_ROOT_PARAMETER>& parameters) {
    const ShaderRegister& own = *slot.native;
    D3D12_ROOT_PARAMETER parameter{slot.unordered ? D3D12_ROOT_PARAMETER_TYPE_UAV
                                                  : D3D12_ROOT_PARAMETER_TYPE_SRV};
    parameter.ShaderVisibility = stage_row(stage).visibility;
    parameter.Descriptor = {own.first, own.space};
    if (!slot.is_in_root) {
        parameter.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE;
        parameter.DescriptorTable = {
            1, tables
                   .emplace_back(Ranges{
                       {range_type(slot), own.count != 0 ? own.count : ~0U, own.first, own.space}})
                   .data()};
    }
    parameters.push_back(parameter);
}

Com<ID3D12RootSignature> create_root_signature(const Device& device, const PipelineSlots& slots) {
    std::deque<Ranges> tables;
    std::vector<D3D12_ROOT_PARAMETER> parameters;
    for (const StageSlots& stage : slots.stages) {
        Ranges& views = tables.emplace_back();
        Ranges& samplers = tables.emplace_back();
        if (!slots.is_native) {
            views.push_back({D3D12_DESCRIPTOR_RANGE_TYPE_CBV, first_slot_register});
        }
        for (const Slot& slot : stage.slots) {
            const ShaderRegister own = slot.native != nullptr
                                           ? *slot.native
                                           : ShaderRegister{.first = slot.shader_register};
            if (own.kind == RegisterKind::Counter ||
                (slot.native != nullptr && slot.element != 0)) {
                continue;
            }
            if (has_own_parameter(slot)) {
                add_native_parameter(slot, stage.shader.stage, tables, parameters);
            } else {
                (slot.kind == SlotKind::Sampler ? samplers : views)
                    .push_back({range_type(slot), own.count, own.first, own.space,
                                D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND});
            }
        }
        for (const Ranges* ranges : {&views, &samplers}) {
            D3D12_ROOT_PARAMETER parameter{D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE};
            parameter.DescriptorTable = {static_cast<UINT>(ranges->size()), ranges->data()};
            parameter.ShaderVisibility = stage_row(stage.shader.stage).visibility;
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

bool blends_differ(const RenderState& state, const Targets& targets) {
    const auto blend_at = [&](std::size_t index) {
        const Blend blend = index < state.blends.size() ? state.blends[index] : Blend{};
        return blend.enabled ? blend : Blend{.write_mask = blend.write_mask};
    };
    for (std::size_t index = 1; index < targets.colors.size(); ++index) {
        if (targets.colors[index].texture != nullptr && blend_at(index) != blend_at(0)) {
            return true;
        }
    }
    return false;
}

HlslOptions options_for(const RenderState& state) {
    HlslOptions options;
    for (const VertexAttribute& input : state.vertex_attributes) {
        if (input.format == Format::A2B10G10R10SnormPack32 && input.location < 64) {
            options.signed_attributes |= std::uint64_t{1} << input.location;
        }
    }
    if (state.topology == PrimitiveTopology::PatchList) {
        options.patch_points = state.patch_points;
        options.flips_winding = state.tessellation_origin == TessellationDomainOrigin::LowerLeft;
    } else if (state.provoking_vertex_last && state.topology != PrimitiveTopology::PointList) {
        options.flat_from_last = state.topology;
    }
    return options;
}

D3D12_SHADER_BYTECODE bytecode_of(const std::map<ShaderStage, std::string>& all,
                                  ShaderStage stage) {
    const auto found = all.find(stage);
    return found != all.end() ? D3D12_SHADER_BYTECODE{found->second.data(), found->second.size()}
                              : D3D12_SHADER_BYTECODE{};
}

std::vector<D3D12_INPUT_ELEMENT_DESC> inputs_of(const PipelineSlots& slots,
                                                const RenderState& state, const Objects& objects) {
    if (!slots.is_native) {
        return describe_inputs(state, slots.input_locations);
    }
    std::vector<D3D12_INPUT_ELEMENT_DESC> elements;
    for (const StageSlots& stage : slots.stages) {
        for (const ShaderInput& input : objects.get(stage.shader.shader).inputs) {
            for (D3D12_INPUT_ELEMENT_DESC element :
                 describe_inputs(state, std::uint64_t{1} << input.location % 64)) {
                element.SemanticName = input.semantic.c_str();
                element.SemanticIndex = input.index;
                elements.push_back(element);
            }
        }
    }
    return elements;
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

Pipelines::Program& Pipelines::program(const PipelineSlots& slots, const Objects& objects,
                                       HlslOptions options) {
    Variants& variants = programs_[slots.pipeline];
    const std::pair key(slots.tables, options);
    if (const auto known = variants.find(key); known != variants.end()) {
        return known->second;
    }
    if (const std::string& fault = device_.runtime().shader_fault; !fault.empty()) {
        refuse("shaders on " + fault);
    }
    if (slots.is_native) {
        Program native{create_root_signature(device_, slots)};
        for (const StageSlots& stage : slots.stages) {
            const std::vector<std::uint8_t>& code = objects.get(stage.shader.shader).bytecode;
            native.bytecode[stage.shader.stage] = {code.begin(), code.end()};
        }
        return variants[key] = std::move(native);
    }
    options.for_vkd3d = hlsl_compiler_is_vkd3d();
    options.is_software_device = device_.info().kind == "software";
    Program result{
        create_root_signature(device_, slots), {}, translate_pipeline(slots, objects, options)};
    for (auto& [kind, stage] : result.facts.stages) {
        result.bytecode[kind] =
            compile_cached(std::exchange(stage.code, {}), stage_row(kind).profile, stage.name);
    }
    return variants[key] = std::move(result);
}

Com<ID3D12PipelineState> Pipelines::link(const Program& program, const std::string& name,
                                         D3D12_GRAPHICS_PIPELINE_STATE_DESC description) {
    description.pRootSignature = program.root.get();
    description.VS = bytecode_of(program.bytecode, ShaderStage::Vertex);
    description.HS = bytecode_of(program.bytecode, ShaderStage::TessellationControl);
    description.DS = bytecode_of(program.bytecode, ShaderStage::TessellationEvaluation);
    description.GS = bytecode_of(program.bytecode, ShaderStage::Geometry);
    description.PS = bytecode_of(program.bytecode, ShaderStage::Fragment);
    auto state = create<ID3D12PipelineState>('"' + name + '"', [&](REFIID iid, void** out) {
        return device_->CreateGraphicsPipelineState(&description, iid, out);
    });
    set_debug_name(*state, name);
    return state;
}

ReadyPipeline Pipelines::get(const DispatchCall& call, const Objects& objects) {
    Program& code = program(*call.run.pipeline, objects, {});
    require_fitting_resources(code.facts, call.run);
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
    const RenderState& state = objects.get(call.draw->state);
    Program& code = program(*call.run.pipeline, objects, options_for(state));
    const DynamicState& dynamic = dynamic_state_of(*call.draw, objects);
    const PrimitiveTopology primitives = code.facts.primitives.value_or(state.topology);
    require_fitting_resources(code.facts, call.run);
    if (!call.run.pipeline->is_native) {
        require_fitting_state(code.facts, call, dynamic, objects);
    } else if (std::ranges::any_of(dynamic.viewports,
                                   [](const Viewport& view) { return view.height > 0; }) ||
               dynamic.viewports.size() > 1) {
        refuse("bytecode with several viewports, or with one whose height is not negative");
    }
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
        const std::string name = objects.name(call.run.pipeline->pipeline);
        const std::vector<D3D12_INPUT_ELEMENT_DESC> inputs =
            inputs_of(*call.run.pipeline, state, objects);
        D3D12_GRAPHICS_PIPELINE_STATE_DESC description =
            describe_fixed_function(state, dynamic, call, primitives);
        if (description.SampleDesc.Count != state.samples) {
            // There is no attachment. vkd3d ignores a forced count, and takes the plain one.
            (device_.runtime().is_wine_vkd3d ? description.SampleDesc.Count
                                             : description.RasterizerState.ForcedSampleCount) =
                state.samples;
        }
        if (device_.blends_all_alike() && blends_differ(state, call.targets)) {
            refuse("attachments with different blend states on " + device_.info().name);
        }
        description.InputLayout = {inputs.data(), static_cast<UINT>(inputs.size())};
        ready = link(code, name, description);
    }
    return {code.root.get(), ready.get(), primitives};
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
        dead.push_back(std::make_shared<Variants>(std::move(node.mapped())));
    }
}

} // namespace barrier::backends::d3d12
