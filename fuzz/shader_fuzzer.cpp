// The input is SPIR-V, which a draw or a dispatch runs twice with a resource at every binding.
#include <cstring>
#include <random>

#include <spirv/unified1/spirv.h>

#include "fuzz/exercise.h"
#include "tests/support/sample_trace.h"

using namespace barrier;

namespace {

using Words = std::vector<std::uint32_t>;
constexpr std::size_t header_words = 5;

Words words_of(const std::uint8_t* data, std::size_t size) {
    Words words(size / 4);
    std::copy_n(data, words.size() * 4, reinterpret_cast<std::uint8_t*>(words.data()));
    return words;
}

/// Those that are whole.
std::vector<Words> instructions_of(const Words& words) {
    std::vector<Words> instructions;
    for (std::size_t at = header_words; at < words.size();) {
        const std::size_t size = words[at] >> SpvWordCountShift;
        if (size == 0 || size > words.size() - at) {
            break;
        }
        instructions.emplace_back(words.data() + at, words.data() + at + size);
        at += size;
    }
    return instructions;
}

ShaderStage stage_of(const Words& words) {
    for (const Words& each : instructions_of(words)) {
        if ((each[0] & SpvOpCodeMask) == SpvOpEntryPoint && each.size() > 1) {
            return each[1] == SpvExecutionModelVertex     ? ShaderStage::Vertex
                   : each[1] == SpvExecutionModelFragment ? ShaderStage::Fragment
                                                          : ShaderStage::Compute;
        }
    }
    return ShaderStage::Compute;
}

std::vector<Record> trace_around(const Words& words) {
    constexpr std::uint32_t id = sample::first_free_id;
    constexpr DescriptorType types[] = {DescriptorType::StorageBuffer, DescriptorType::StorageImage,
                                        DescriptorType::UniformBuffer,
                                        DescriptorType::CombinedImageSampler};
    const ShaderStage stage = stage_of(words);
    BindGroupLayout layout{BindGroupLayoutId{id + 1}};
    BindGroup group{BindGroupId{id + 2}, layout.id};
    for (std::uint32_t binding = 0; binding < 8; ++binding) {
        const std::size_t type = (binding / 2 + words.size()) % std::size(types);
        layout.bindings.push_back({binding, types[type], 2, stage});
        for (const std::uint32_t element : {0, 1}) {
            group.descriptors.push_back(
                type % 2 == 0 ? Descriptor{binding, element, sample::lights, element * 256, 256}
                              : Descriptor{.binding = binding,
                                           .element = element,
                                           .view = sample::canvas_view,
                                           .layout = Layout::General});
        }
    }
    Pipeline pipeline{PipelineId{id + 4},
                      "",
                      PipelineLayoutId{id + 3},
                      {{stage, ShaderId{id}, "main", {{0, 4, 1}}}}};
    if (stage == ShaderStage::Fragment) {
        pipeline.shaders.push_back({ShaderStage::Vertex, sample::vertex_shader, "main"});
    }
    Draw draw = sample::draw();
    draw.bindings = {pipeline.id, {group.id, group.id}};
    const Dispatch dispatch{draw.bindings, {1, 1, 1}};
    CommandList list{CommandListId{id + 5}, "", {{dispatch}, {dispatch}}};
    if (stage != ShaderStage::Compute) {
        list.commands = {{sample::begin_pass()}, {draw}, {draw}, {EndPass{}}};
    }
    std::vector<Record> records = sample::objects();
    records.insert(records.end(), {Shader{ShaderId{id}, "", words}, layout, group,
                                   PipelineLayout{pipeline.layout, {layout.id, layout.id}},
                                   pipeline, list, Submission{sample::queue, 1, {}, {list.id}}});
    return records;
}

} // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

/// Changes whole operands and instructions, since the validator refuses nearly all other changes.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
    Words words = words_of(data, size);
    std::vector<Words> code = instructions_of(words);
    std::mt19937 random(seed);
    if (code.empty() || random() % 8 == 0) {
        return LLVMFuzzerMutate(data, size, room);
    }
    const auto any_instruction = [&] { return code.begin() + random() % code.size(); };
    const auto chosen = any_instruction();
    const Words other = *any_instruction();
    std::uint32_t& operand = (*chosen)[random() % chosen->size()];
    const std::uint32_t values[] = {other[random() % other.size()], operand + 1, operand - 1,
                                    static_cast<std::uint32_t>(random() % (words[3] | 1U)), ~0U};
    const std::size_t action = random() % 8;
    if (action < std::size(values)) {
        operand = values[action];
    } else if (action == 5) {
        code.erase(chosen);
    } else if (action == 6) {
        code.insert(chosen, other);
    } else {
        chosen->resize(chosen->size() + 1, values[0]);
        chosen->front() += 1U << SpvWordCountShift;
    }
    words.resize(header_words);
    for (const Words& instruction : code) {
        words.insert(words.end(), instruction.begin(), instruction.end());
    }
    size = std::min(words.size() * 4, room);
    std::memcpy(data, words.data(), size);
    return size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::vector<Record> records = trace_around(words_of(data, size));
    fuzz::exercise([&] { return TraceReader(records); }, size / 4);
    return 0;
}
