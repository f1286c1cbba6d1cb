#include "sync/bytecode/bytecode.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "format/error.h"
#include "sync/bytecode/vkd3d_shader.h"

namespace barrier::sync {
namespace {

constexpr unsigned graphics_stage_count = 5;
constexpr unsigned endless = ~0U;

/// As of vkd3d 1.14. Typed loads take any format, and only vertex shaders write a point size. The
/// features are 64-bit types and wave operations.
constexpr vkd3d::Option translation_options[] = {{vkd3d::Option::ApiVersion, 14},
                                                 {vkd3d::Option::TypedUav, 1},
                                                 {vkd3d::Option::PointSize, 0},
                                                 {vkd3d::Option::Features, 7}};
/// Descriptor indexing, stencil export, layers from any stage, and interlocks.
constexpr unsigned spirv_extensions[] = {2, 3, 4, 5};

constexpr RegisterKind register_kinds[] = {RegisterKind::Resource, RegisterKind::Unordered,
                                           RegisterKind::Constants, RegisterKind::Sampler};

std::string take_messages(char* messages) {
    std::string text = messages != nullptr ? messages : "";
    vkd3d::library().free_messages(messages);
    return text;
}

/// `call` takes the place for its messages.
template <class F> void require_success(F call) {
    char* messages = nullptr;
    const int result = call(&messages);
    const std::string text = take_messages(messages);
    if (result < 0) {
        throw BadInput("vkd3d-shader can't read the bytecode" +
                       (text.empty() ? "" : ": " + text.substr(0, text.find('\n'))));
    }
}

vkd3d::Source source_type_of(vkd3d::Code code) {
    vkd3d::Container container;
    require_success([&](char** messages) {
        return vkd3d::library().parse_dxbc(&code, 0, &container, messages);
    });
    const bool is_dxil = std::ranges::any_of(
        std::span(container.sections, container.section_count),
        [](const vkd3d::Section& section) { return std::memcmp(section.tag, "DXIL", 4) == 0; });
    vkd3d::library().free_dxbc(&container);
    return is_dxil ? vkd3d::Source::Dxil : vkd3d::Source::Dxbc;
}

struct RegisterBindings {
    void add(const vkd3d::ScannedDescriptor& used) {
        const auto add_register = [&](RegisterKind kind) {
            const auto binding =
                static_cast<unsigned>(shader.registers.size()) * graphics_stage_count + stage_index;
            // A large table changes seldom, and the rest with every draw.
            const unsigned set = used.count == endless ? 1 : 0;
            shader.registers.push_back({kind, used.space, used.index,
                                        used.count == endless ? 0 : used.count, set, binding,
                                        (used.flags & vkd3d::ScannedDescriptor::IsRaw) != 0});
            return vkd3d::Place{set, binding, used.count};
        };
        constexpr unsigned buffers_and_images = 3;
        resources.push_back({used.kind, used.space, used.index, 0, buffers_and_images,
                             add_register(register_kinds[raw(used.kind)])});
        if ((used.flags & vkd3d::ScannedDescriptor::HasCounter) != 0) {
            counters.push_back({used.space, used.index, 0, add_register(RegisterKind::Counter), 0});
        }
    }

    Shader& shader;
    unsigned stage_index;
    std::vector<vkd3d::ResourceBinding> resources;
    std::vector<vkd3d::CounterBinding> counters;
};

void scan(vkd3d::Compilation job, ShaderStage stage, RegisterBindings& bindings) {
    vkd3d::ScannedSignatures signatures;
    vkd3d::ScannedDescriptors descriptors{.next = &signatures};
    job.next = &descriptors;
    require_success([&](char** messages) { return vkd3d::library().scan(&job, messages); });
    for (const auto& used : std::span(descriptors.descriptors, descriptors.count)) {
        bindings.add(used);
    }
    for (const auto& input : std::span(signatures.input.elements, signatures.input.count)) {
        if (stage == ShaderStage::Vertex && input.system_value == 0) {
            bindings.shader.inputs.push_back(
                {input.semantic, input.semantic_index, input.register_index});
        }
    }
    vkd3d::library().free_scan_descriptor_info(&descriptors);
    vkd3d::library().free_scan_signature_info(&signatures);
}

} // namespace

Shader translate_bytecode(std::span<const std::uint8_t> bytecode, ShaderStage stage,
                          bool blends_two_sources) {
    if (stage > ShaderStage::Compute) {
        throw BadInput("vkd3d-shader reads no task, mesh or ray tracing shaders");
    }
    Shader shader{.bytecode = {bytecode.begin(), bytecode.end()}};
    const vkd3d::Code code{shader.bytecode.data(), shader.bytecode.size()};
    vkd3d::Compilation job{.source = code,
                           .source_type = source_type_of(code),
                           .target_type = vkd3d::Target::Spirv,
                           .options = translation_options,
                           .option_count = std::size(translation_options)};
    RegisterBindings bindings{shader, std::countr_zero(raw(stage)) % graphics_stage_count};
    scan(job, stage, bindings);

    const vkd3d::SpirvTarget target{.extensions = spirv_extensions,
                                    .extension_count = std::size(spirv_extensions),
                                    .dual_source_blending =
                                        blends_two_sources && stage == ShaderStage::Fragment};
    const vkd3d::Interface places{.next = &target,
                                  .bindings = bindings.resources.data(),
                                  .binding_count = static_cast<unsigned>(bindings.resources.size()),
                                  .counters = bindings.counters.data(),
                                  .counter_count = static_cast<unsigned>(bindings.counters.size())};
    job.next = &places;
    vkd3d::Code spirv;
    require_success(
        [&](char** messages) { return vkd3d::library().compile(&job, &spirv, messages); });
    const auto* words = static_cast<const std::uint32_t*>(spirv.bytes);
    shader.spirv.assign(words, words + spirv.size / sizeof *words);
    vkd3d::library().free_shader_code(&spirv);
    return shader;
}

CompiledHlsl compile_with_vkd3d(const std::string& source, const char* profile) {
    const vkd3d::HlslSource hlsl{.profile = profile};
    const vkd3d::Compilation job{.next = &hlsl,
                                 .source = {source.data(), source.size()},
                                 .source_type = vkd3d::Source::Hlsl,
                                 .target_type = vkd3d::Target::Dxbc,
                                 .options = translation_options,
                                 .option_count = 1};
    vkd3d::Code code;
    char* messages = nullptr;
    CompiledHlsl result;
    if (vkd3d::library().compile(&job, &code, &messages) >= 0) {
        result.bytecode.assign(static_cast<const char*>(code.bytes), code.size);
        vkd3d::library().free_shader_code(&code);
    }
    result.messages = take_messages(messages);
    return result;
}

} // namespace barrier::sync
