#include "tests/capture/recorder/printed_code.h"

#include <map>
#include <sstream>

#include "capture/recorder/d3d12.h"
#include "capture/recorder/evergine.h"
#include "capture/recorder/litefx.h"
#include "format/io/trace_reader.h"
#include "format/reflect.h"

namespace barrier {
namespace {

using Values = std::map<std::string, std::uint64_t>;

/// Names with the values 1, 2, 4 and so on, or else 0, 1, 2.
Values in_order(const std::string& names, bool flags) {
    Values values;
    std::istringstream words(names);
    for (std::string word; words >> word;) {
        values.emplace(word, flags ? std::uint64_t{1} << values.size() : values.size());
    }
    return values;
}

#define NATIVE(name)                                                                               \
    { "D3D12_" #name, static_cast<std::uint32_t>(D3D12_##name) }
const Values d3d12_values = {NATIVE(BARRIER_SYNC_NONE),
                             NATIVE(BARRIER_SYNC_ALL),
                             NATIVE(BARRIER_SYNC_DRAW),
                             NATIVE(BARRIER_SYNC_EXECUTE_INDIRECT),
                             NATIVE(BARRIER_SYNC_VERTEX_SHADING),
                             NATIVE(BARRIER_SYNC_PIXEL_SHADING),
                             NATIVE(BARRIER_SYNC_DEPTH_STENCIL),
                             NATIVE(BARRIER_SYNC_RENDER_TARGET),
                             NATIVE(BARRIER_SYNC_COMPUTE_SHADING),
                             NATIVE(BARRIER_SYNC_COPY),
                             NATIVE(BARRIER_SYNC_RESOLVE),
                             NATIVE(BARRIER_SYNC_RAYTRACING),
                             NATIVE(BARRIER_SYNC_BUILD_RAYTRACING_ACCELERATION_STRUCTURE),
                             NATIVE(BARRIER_SYNC_COPY_RAYTRACING_ACCELERATION_STRUCTURE),
                             {"D3D12_BARRIER_SYNC_INDEX_INPUT", 4},
                             NATIVE(BARRIER_ACCESS_COMMON),
                             NATIVE(BARRIER_ACCESS_NO_ACCESS),
                             NATIVE(BARRIER_ACCESS_INDIRECT_ARGUMENT),
                             NATIVE(BARRIER_ACCESS_INDEX_BUFFER),
                             NATIVE(BARRIER_ACCESS_VERTEX_BUFFER),
                             NATIVE(BARRIER_ACCESS_CONSTANT_BUFFER),
                             NATIVE(BARRIER_ACCESS_SHADER_RESOURCE),
                             NATIVE(BARRIER_ACCESS_UNORDERED_ACCESS),
                             NATIVE(BARRIER_ACCESS_RENDER_TARGET),
                             NATIVE(BARRIER_ACCESS_DEPTH_STENCIL_READ),
                             NATIVE(BARRIER_ACCESS_DEPTH_STENCIL_WRITE),
                             NATIVE(BARRIER_ACCESS_COPY_SOURCE),
                             NATIVE(BARRIER_ACCESS_COPY_DEST),
                             NATIVE(BARRIER_ACCESS_RESOLVE_SOURCE),
                             NATIVE(BARRIER_ACCESS_RESOLVE_DEST),
                             NATIVE(BARRIER_ACCESS_RAYTRACING_ACCELERATION_STRUCTURE_READ),
                             NATIVE(BARRIER_ACCESS_RAYTRACING_ACCELERATION_STRUCTURE_WRITE),
                             NATIVE(BARRIER_LAYOUT_UNDEFINED),
                             NATIVE(BARRIER_LAYOUT_COMMON),
                             NATIVE(BARRIER_LAYOUT_PRESENT),
                             NATIVE(BARRIER_LAYOUT_GENERIC_READ),
                             NATIVE(BARRIER_LAYOUT_UNORDERED_ACCESS),
                             NATIVE(BARRIER_LAYOUT_SHADER_RESOURCE),
                             NATIVE(BARRIER_LAYOUT_COPY_SOURCE),
                             NATIVE(BARRIER_LAYOUT_COPY_DEST),
                             NATIVE(BARRIER_LAYOUT_RENDER_TARGET),
                             NATIVE(BARRIER_LAYOUT_DIRECT_QUEUE_GENERIC_READ),
                             NATIVE(BARRIER_LAYOUT_DIRECT_QUEUE_COMMON),
                             NATIVE(BARRIER_LAYOUT_DEPTH_STENCIL_WRITE),
                             NATIVE(BARRIER_LAYOUT_RESOLVE_SOURCE),
                             NATIVE(BARRIER_LAYOUT_RESOLVE_DEST),
                             NATIVE(RESOURCE_STATE_COMMON),
                             NATIVE(RESOURCE_STATE_PRESENT),
                             NATIVE(RESOURCE_STATE_INDIRECT_ARGUMENT),
                             NATIVE(RESOURCE_STATE_INDEX_BUFFER),
                             NATIVE(RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER),
                             NATIVE(RESOURCE_STATE_ALL_SHADER_RESOURCE),
                             NATIVE(RESOURCE_STATE_UNORDERED_ACCESS),
                             NATIVE(RESOURCE_STATE_RENDER_TARGET),
                             NATIVE(RESOURCE_STATE_DEPTH_READ),
                             NATIVE(RESOURCE_STATE_DEPTH_WRITE),
                             NATIVE(RESOURCE_STATE_COPY_SOURCE),
                             NATIVE(RESOURCE_STATE_COPY_DEST),
                             NATIVE(RESOURCE_STATE_GENERIC_READ),
                             NATIVE(RESOURCE_STATE_RESOLVE_SOURCE),
                             NATIVE(RESOURCE_STATE_RESOLVE_DEST)};
#undef NATIVE

/// The names, numbers and quoted names of the code, without its punctuation but for '|'.
class Words {
public:
    explicit Words(const std::string& code) {
        for (std::size_t at = 0; at < code.size();) {
            std::size_t end = at;
            while (std::isalnum(code[end]) != 0 || code[end] == '_') {
                ++end;
            }
            if (code[at] == '"' || code[at] == '<') {
                end = code.find_first_of("\">", at + 1);
                words_.push_back(code.substr(at + 1, end - at - 1));
                ++end;
            } else if (end != at || code[at] == '|') {
                end = std::max(end, at + 1);
                words_.push_back(code.substr(at, end - at));
            }
            at = std::max(end, at + 1);
        }
    }

    [[nodiscard]] bool at_end() const { return next_ == words_.size(); }
    [[nodiscard]] bool at_number() const {
        return !at_end() && std::isdigit(words_[next_][0]) != 0;
    }
    const std::string& word() { return words_.at(next_++); }
    bool take(std::string_view wanted) {
        const bool is_next = !at_end() && words_[next_] == wanted;
        next_ += is_next ? 1 : 0;
        return is_next;
    }
    std::uint32_t number() { return std::stoul(word()); }

    template <class E> E value(const Values& values) {
        std::uint64_t bits = 0;
        do {
            const auto found = values.find(word());
            if (found == values.end()) {
                throw std::invalid_argument("no such name: " + words_[next_ - 1]);
            }
            bits |= found->second;
        } while (take("|"));
        return static_cast<E>(bits);
    }

private:
    std::vector<std::string> words_;
    std::size_t next_ = 0;
};

/// A Recorder with a stand-in for each resource that the code names.
template <class R> struct Engine {
    ObjectId stand_in(const std::string& name) {
        const Record& original = resource_named(name);
        ObjectId id{};
        if (const auto* image = std::get_if<Image>(&original)) {
            Image copy = *image;
            copy.heap = {};
            copy.heap_offset = copy.heap_size = 0;
            copy.presentable = false;
            copy.initial_layout = Layout::Undefined;
            id = object_id(static_cast<Recorder&>(recorder).create_image(copy));
        } else {
            const auto& buffer = std::get<Buffer>(original);
            id = object_id(recorder.create_buffer({.size = buffer.size, .usage = buffer.usage}));
        }
        is_image = std::holds_alternative<Image>(original);
        originals[id] = defined_id(original);
        return id;
    }

    Barrier recorded() {
        recorder.submit(commands);
        Barrier call;
        TraceReader trace(sink.records);
        while (const Record* record = trace.next()) {
            if (const auto* list = std::get_if<CommandList>(record)) {
                for (const Command& command : list->commands) {
                    const auto* barrier = std::get_if<Barrier>(&command.op);
                    call = barrier != nullptr && barrier->origin == BarrierOrigin::Call ? *barrier
                                                                                        : call;
                }
            }
        }
        for (Dependency& dependency : call.dependencies) {
            dependency.image = static_cast<ImageId>(originals[object_id(dependency.image)]);
            dependency.buffer = static_cast<BufferId>(originals[object_id(dependency.buffer)]);
        }
        return call;
    }

    const ResourceNamed& resource_named;
    MemorySink sink{};
    R recorder{sink};
    decltype(recorder.begin()) commands = recorder.begin();
    std::map<ObjectId, ObjectId> originals{};
    bool is_image = false; ///< of the last stand-in
};

Barrier compile_explicit(Words& words, const ResourceNamed& resource_named) {
    using namespace litefx;
    static const Values stages = in_order(
        "None All Draw InputAssembly Vertex TessellationControl TessellationEvaluation Geometry "
        "Task Mesh Fragment DepthStencil RenderTarget Indirect Compute Transfer Resolve AllShading "
        "AccelerationStructureBuild AccelerationStructureCopy Raytracing",
        true);
    static const Values accesses = in_order(
        "None VertexBuffer IndexBuffer UniformBuffer ShaderRead ShaderReadWrite RenderTarget "
        "DepthStencilRead DepthStencilWrite Indirect TransferRead TransferWrite ResolveRead "
        "ResolveWrite AccelerationStructureRead AccelerationStructureWrite Common",
        true);
    static const Values layouts =
        in_order("Undefined Common ShaderResource ReadOnly ReadWrite CopySource CopyDestination "
                 "RenderTarget DepthRead DepthWrite ResolveSource ResolveDestination Present",
                 false);
    Engine<litefx::Recorder> engine{resource_named};
    litefx::Barrier call{words.value<PipelineStage>(stages), words.value<PipelineStage>(stages)};
    const auto sides = [&] {
        return std::array{words.value<ResourceAccess>(accesses),
                          words.value<ResourceAccess>(accesses)};
    };
    while (!words.at_end()) {
        if (words.word() == "wait") {
            const auto [before, after] = sides();
            call.wait(before, after);
        } else if (const ObjectId id = engine.stand_in(words.word()); !engine.is_image) {
            const auto [before, after] = sides();
            call.transition(static_cast<BufferId>(id), before, after);
        } else {
            const std::array range{words.number(), words.number(), words.number(), words.number(),
                                   words.number()};
            const auto [before, after] = sides();
            const auto from = words.value<ImageLayout>(layouts);
            call.transition(static_cast<ImageId>(id), range[0], range[1], range[2], range[3],
                            range[4], before, after, from, words.value<ImageLayout>(layouts));
        }
    }
    engine.commands.barrier(call);
    return engine.recorded();
}

Barrier compile_state_only(Words& words, const ResourceNamed& resource_named) {
    static const Values of_buffers = in_order(
        "CopySrc CopyDst VertexBuffer IndexBuffer UniformBuffer ShaderResource UnorderedAccess",
        true);
    static const Values of_textures =
        in_order("CopySrc CopyDst PixelShaderResource NonPixelShaderResource RenderTarget "
                 "UnorderedAccess DepthRead DepthWrite ResolveSrc ResolveDst PresentSrc",
                 true);
    Engine<evergine::Recorder> engine{resource_named};
    const bool orders_storage = words.word() != "Barrier";
    const ObjectId id = engine.stand_in(words.word());
    if (!engine.is_image) {
        using evergine::BufferState;
        engine.commands.barrier(evergine::BufferBarrier{
            static_cast<BufferId>(id),
            orders_storage ? BufferState::UnorderedAccess : words.value<BufferState>(of_buffers)});
        return engine.recorded();
    }
    using evergine::TextureState;
    evergine::TextureBarrier texture{static_cast<ImageId>(id),
                                     orders_storage ? TextureState::UnorderedAccess
                                                    : words.value<TextureState>(of_textures)};
    if (words.at_number()) {
        texture = {texture.texture, texture.state,  words.number(),
                   words.number(),  words.number(), words.number()};
    }
    engine.commands.barrier(texture);
    return engine.recorded();
}

ID3D12Resource* native_resource(Words& words, Engine<d3d12::Recorder>& engine) {
    if (words.take("nullptr")) {
        return nullptr;
    }
    const ObjectId id = engine.stand_in(words.word());
    return engine.is_image ? engine.recorder.tie(static_cast<ImageId>(id))
                           : engine.recorder.tie(static_cast<BufferId>(id));
}

Barrier compile_legacy(Words& words, const ResourceNamed& resource_named) {
    Engine<d3d12::Recorder> engine{resource_named};
    D3D12_RESOURCE_BARRIER entry{};
    if (words.word() == "UAV") {
        entry = {.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {native_resource(words, engine)}};
    } else {
        entry.Transition.pResource = native_resource(words, engine);
        entry.Transition.StateBefore = words.value<D3D12_RESOURCE_STATES>(d3d12_values);
        entry.Transition.StateAfter = words.value<D3D12_RESOURCE_STATES>(d3d12_values);
        entry.Transition.Subresource =
            words.at_number() ? words.number() : D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
    }
    engine.commands.ResourceBarrier(1, &entry);
    return engine.recorded();
}

Barrier compile_enhanced(Words& words, const ResourceNamed& resource_named) {
    Engine<d3d12::Recorder> engine{resource_named};
    std::vector<D3D12_GLOBAL_BARRIER> globals;
    std::vector<D3D12_BUFFER_BARRIER> buffers;
    std::vector<D3D12_TEXTURE_BARRIER> textures;
    while (!words.at_end()) {
        const std::string type = words.word();
        const D3D12_GLOBAL_BARRIER masks{words.value<D3D12_BARRIER_SYNC>(d3d12_values),
                                         words.value<D3D12_BARRIER_SYNC>(d3d12_values),
                                         words.value<D3D12_BARRIER_ACCESS>(d3d12_values),
                                         words.value<D3D12_BARRIER_ACCESS>(d3d12_values)};
        if (type == "D3D12_GLOBAL_BARRIER") {
            globals.push_back(masks);
        } else if (type == "D3D12_BUFFER_BARRIER") {
            buffers.push_back({masks.SyncBefore, masks.SyncAfter, masks.AccessBefore,
                               masks.AccessAfter, native_resource(words, engine), words.number(),
                               words.take("UINT64_MAX") ? UINT64_MAX : 0});
        } else {
            textures.push_back({masks.SyncBefore,
                                masks.SyncAfter,
                                masks.AccessBefore,
                                masks.AccessAfter,
                                words.value<D3D12_BARRIER_LAYOUT>(d3d12_values),
                                words.value<D3D12_BARRIER_LAYOUT>(d3d12_values),
                                native_resource(words, engine),
                                {words.number(), words.number(), words.number(), words.number(),
                                 words.number(), words.number()},
                                words.take("D3D12_TEXTURE_BARRIER_FLAG_DISCARD")
                                    ? D3D12_TEXTURE_BARRIER_FLAG_DISCARD
                                    : D3D12_TEXTURE_BARRIER_FLAG_NONE});
        }
    }
    const auto count = [](const auto& entries) { return static_cast<UINT32>(entries.size()); };
    const D3D12_BARRIER_GROUP groups[] = {{.Type = D3D12_BARRIER_TYPE_GLOBAL,
                                           .NumBarriers = count(globals),
                                           .pGlobalBarriers = globals.data()},
                                          {.Type = D3D12_BARRIER_TYPE_BUFFER,
                                           .NumBarriers = count(buffers),
                                           .pBufferBarriers = buffers.data()},
                                          {.Type = D3D12_BARRIER_TYPE_TEXTURE,
                                           .NumBarriers = count(textures),
                                           .pTextureBarriers = textures.data()}};
    engine.commands.Barrier(std::size(groups), groups);
    return engine.recorded();
}

/// Each flag under Vulkan's name: ComputeShader as PREFIX_COMPUTE_SHADER_BIT.
template <class E> Values vulkan_flags(const std::string& prefix) {
    Values values{{prefix + "_NONE", 0}};
    for (std::size_t bit = 0; bit < 8 * sizeof(E); ++bit) {
        std::string name = prefix;
        for (const char letter : to_string(static_cast<E>(std::uint64_t{1} << bit))) {
            name += std::isupper(letter) != 0 ? "_" : "";
            name += static_cast<char>(std::toupper(letter));
        }
        values.emplace(name + "_BIT", std::uint64_t{1} << bit);
    }
    return values;
}

Barrier compile_vulkan(Words& words, const ResourceNamed& resource_named) {
    static const Values stages = vulkan_flags<Stage>("VK_PIPELINE_STAGE_2");
    static const Values accesses = vulkan_flags<Access>("VK_ACCESS_2");
    static const Values aspects = vulkan_flags<Aspect>("VK_IMAGE_ASPECT");
    static const Values layouts = {
        {"VK_IMAGE_LAYOUT_UNDEFINED", raw(Layout::Undefined)},
        {"VK_IMAGE_LAYOUT_GENERAL", raw(Layout::General)},
        {"VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL", raw(Layout::ShaderReadOnly)},
        {"VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL", raw(Layout::TransferSrc)},
        {"VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL", raw(Layout::TransferDst)},
        {"VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL", raw(Layout::ColorAttachment)},
        {"VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL", raw(Layout::DepthStencilReadOnly)},
        {"VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL", raw(Layout::DepthStencilAttachment)},
        {"VK_IMAGE_LAYOUT_PRESENT_SRC_KHR", raw(Layout::Present)}};
    Barrier call;
    while (!words.at_end()) {
        const std::string field = words.word();
        if (field.starts_with("Vk")) {
            call.dependencies.emplace_back();
            continue;
        }
        Dependency& entry = call.dependencies.back();
        if (field.ends_with("StageMask")) {
            (field[0] == 's' ? entry.src_stages : entry.dst_stages) = words.value<Stage>(stages);
        } else if (field.ends_with("AccessMask")) {
            (field[0] == 's' ? entry.src_access : entry.dst_access) = words.value<Access>(accesses);
        } else if (field.ends_with("Layout")) {
            (field[0] == 'o' ? entry.old_layout : entry.new_layout) = words.value<Layout>(layouts);
        } else if (field == "image") {
            entry.image = std::get<Image>(resource_named(words.word())).id;
        } else if (field == "buffer") {
            entry.buffer = std::get<Buffer>(resource_named(words.word())).id;
        } else if (field == "subresourceRange") {
            entry.range = {words.value<Aspect>(aspects), words.number(), words.number(),
                           words.number(), words.number()};
        } else {
            (field == "offset" ? entry.bytes.offset : entry.bytes.size) = words.number();
        }
    }
    return call;
}

} // namespace

Barrier compile_printed(const std::string& code, const ResourceNamed& resource_named) {
    Words words(code);
    if (words.take("makeBarrier")) {
        return compile_explicit(words, resource_named);
    }
    if (words.take("CD3DX12_RESOURCE_BARRIER")) {
        return compile_legacy(words, resource_named);
    }
    if (code.starts_with("D3D12_")) {
        return compile_enhanced(words, resource_named);
    }
    if (code.starts_with("Vk")) {
        return compile_vulkan(words, resource_named);
    }
    if (code.starts_with("Barrier(") || code.starts_with("ResourceBarrier")) {
        return compile_state_only(words, resource_named);
    }
    throw std::invalid_argument("not barrier code: " + code);
}

} // namespace barrier
