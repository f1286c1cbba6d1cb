// Making pipelines.
#include <algorithm>
#include <cctype>
#include <cstring>

#include "capture/recorder/internal/device.h"
#include "sync/bytecode/bytecode.h"

namespace barrier::recording {
namespace {

bool is_given(const ShaderCode* code) { return !code->spirv.empty() || !code->bytecode.empty(); }

std::ptrdiff_t count_given(std::initializer_list<const ShaderCode*> shaders) {
    return std::count_if(shaders.begin(), shaders.end(), is_given);
}

bool blends_two_sources(const RenderState& state) {
    return std::ranges::any_of(state.blends, [](const Blend& blend) {
        return blend.enabled && std::max({blend.src_color, blend.dst_color, blend.src_alpha,
                                          blend.dst_alpha}) >= BlendFactor::Src1Color;
    });
}

Shader shader_of(const ShaderCode& code, ShaderStage stage, const RenderState& state) {
    if (code.bytecode.empty()) {
        return {.spirv = {code.spirv.begin(), code.spirv.end()}};
    }
    try {
        return sync::translate_bytecode(code.bytecode, stage, blends_two_sources(state));
    } catch (const Unavailable& missing) {
        misuse("{}", missing.what());
    }
}

/// HLSL ignores case, and an index of 0 may be left out.
bool is_named(const ShaderInput& input, const std::string& semantic) {
    const auto equals = [&](const std::string& name) {
        return std::ranges::equal(name, semantic, [](unsigned char a, unsigned char b) {
            return std::toupper(a) == std::toupper(b);
        });
    };
    return equals(input.semantic + std::to_string(input.index)) ||
           (input.index == 0 && equals(input.semantic));
}

/// Attributes that the shader doesn't take are left out, and so are their bindings.
void locate_attributes(RenderState& state, const std::vector<std::string>& semantics,
                       const Shader& vertex) {
    if (semantics.size() != state.vertex_attributes.size()) {
        misuse("the pipeline has {} vertex attributes and {} semantics",
               state.vertex_attributes.size(), semantics.size());
    }
    std::vector<VertexAttribute> located;
    for (const ShaderInput& input : vertex.inputs) {
        const auto named = std::ranges::find_if(
            semantics, [&](const std::string& semantic) { return is_named(input, semantic); });
        if (named == semantics.end()) {
            misuse("the vertex shader takes {}{}, which no attribute gives", input.semantic,
                   input.index);
        }
        located.push_back(state.vertex_attributes[named - semantics.begin()]);
        located.back().location = input.location;
    }
    std::erase_if(state.vertex_bindings, [&](const VertexBinding& input) {
        return std::ranges::count(located, input.binding, &VertexAttribute::binding) == 0;
    });
    state.vertex_attributes = std::move(located);
}

} // namespace

const SetLayout* Device::set_layout(const std::map<std::uint32_t, Slot>& slots) {
    for (const SetLayout& known : set_layouts_) {
        if (known.slots == slots) {
            return &known;
        }
    }
    BindGroupLayout layout;
    for (const auto& [binding, slot] : slots) {
        layout.bindings.push_back(slot.layout);
    }
    return &set_layouts_.emplace_back(SetLayout{define(std::move(layout)), slots});
}

PipelineSlots Device::add_shaders(const PipelineDescription& description, Pipeline& pipeline,
                                  PipelineData& data) {
    PipelineSlots declared{description};
    const auto add_shader = [&](ShaderStage stage, const ShaderCode& code) -> std::int32_t {
        if (!is_given(&code)) {
            return -1;
        }
        // Defining it validates the SPIR-V, which reflection then trusts.
        const Shader module = shader_of(code, stage, description.state);
        if (stage == ShaderStage::Vertex && !description.semantics.empty()) {
            locate_attributes(data.state, description.semantics, module);
        }
        const ShaderId shader = define(module);
        pipeline.shaders.push_back({stage, shader, code.entry, code.specializations});
        declared.add(module, pipeline.shaders.back());
        data.owned.push_back(object_id(shader));
        return static_cast<std::int32_t>(pipeline.shaders.size() - 1);
    };
    add_shader(ShaderStage::Compute, description.compute);
    add_shader(ShaderStage::Vertex, description.vertex);
    add_shader(ShaderStage::TessellationControl, description.tessellation_control);
    add_shader(ShaderStage::TessellationEvaluation, description.tessellation_evaluation);
    add_shader(ShaderStage::Geometry, description.geometry);
    add_shader(ShaderStage::Task, description.task);
    add_shader(ShaderStage::Mesh, description.mesh);
    add_shader(ShaderStage::Fragment, description.fragment);
    for (const RayGroup& group : description.ray_groups) {
        if (count_given({&group.generation, &group.miss, &group.callable}) > 1) {
            misuse("a group has one shader at most for ray generation, misses or calls");
        }
        GroupHandle& handle = data.handles.emplace_back(group.handle);
        if (handle == GroupHandle{}) {
            handle.fill(0xff);
            std::memcpy(handle.data(), &++last_handle_, sizeof last_handle_);
        }
        pipeline.shader_groups.push_back(
            {std::max({add_shader(ShaderStage::Raygen, group.generation),
                       add_shader(ShaderStage::Miss, group.miss),
                       add_shader(ShaderStage::Callable, group.callable)}),
             add_shader(ShaderStage::ClosestHit, group.closest_hit),
             add_shader(ShaderStage::AnyHit, group.any_hit),
             add_shader(ShaderStage::Intersection, group.intersection),
             {handle.begin(), handle.end()}});
        pipeline.ray_depth = description.ray_depth;
    }
    return declared;
}

PipelineId Device::create(const PipelineDescription& description) {
    if (count_given({&description.compute, &description.vertex, &description.mesh}) !=
        (description.ray_groups.empty() ? 1 : 0)) {
        misuse("a pipeline has either a compute shader, a vertex shader, a mesh shader or the "
               "groups of ray tracing");
    }
    auto data = std::make_shared<PipelineData>();
    data->name = description.name;
    data->state = description.state;
    Pipeline pipeline{.name = description.name};
    const PipelineSlots declared = add_shaders(description, pipeline, *data);
    data->kind = kind_of(pipeline);
    data->follows_addresses = declared.follows_addresses;
    data->registers = declared.registers;
    if (data->kind == PipelineKind::Mesh && !description.state.vertex_bindings.empty()) {
        misuse("a mesh pipeline has no vertex bindings");
    }

    PipelineLayout layout;
    for (const auto& slots : declared.sets) {
        const SetLayout* set = set_layout(slots);
        layout.groups.push_back(set->id);
        data->sets.push_back(slots.empty() ? nullptr : set);
    }
    data->constant_bytes = declared.constants.size;
    if (data->constant_bytes > max_constant_bytes) {
        misuse("the shaders take {} bytes of push constants, and there are {}",
               data->constant_bytes, max_constant_bytes);
    }
    if (data->constant_bytes != 0) {
        layout.constants.push_back(declared.constants);
    }
    pipeline.layout = define(std::move(layout));
    data->owned.push_back(object_id(pipeline.layout));
    if (data->kind == PipelineKind::Vertices || data->kind == PipelineKind::Mesh) {
        data->state.id = define(data->state);
        data->owned.push_back(object_id(data->state.id));
    }
    const PipelineId id = data->id = define(std::move(pipeline));
    pipelines_[id] = std::move(data);
    return id;
}

} // namespace barrier::recording
