// Barriers that name only the next state, as the Evergine engine writes them. The Recorder knows
// the current state of each subresource at submission. The contract is Vulkan.
#pragma once

#include <initializer_list>

#include "capture/recorder/recorder.h"

#include "format/macros/hide.h"

namespace barrier::evergine {

enum class BufferState : std::uint32_t {
    None = 0,
    CopySrc = 1,
    CopyDst = 2,
    VertexBuffer = 4,
    IndexBuffer = 8,
    UniformBuffer = 16,
    /// Also the state for indirect arguments, which have none of their own.
    ShaderResource = 32,
    UnorderedAccess = 64
};

enum class TextureState : std::uint32_t {
    None = 0,
    CopySrc = 1,
    CopyDst = 2,
    PixelShaderResource = 4,
    NonPixelShaderResource = 8,
    RenderTarget = 16,
    UnorderedAccess = 32,
    DepthRead = 64,
    DepthWrite = 128,
    ResolveSrc = 256,
    ResolveDst = 512,
    PresentSrc = 1024
};

using barrier::operator|;

constexpr BufferState operator|(BufferState a, BufferState b) {
    return static_cast<BufferState>(raw(a) | raw(b));
}

constexpr TextureState operator|(TextureState a, TextureState b) {
    return static_cast<TextureState>(raw(a) | raw(b));
}

struct BufferBarrier {
    BufferBarrier(BufferId resource, BufferState next) : buffer(resource), state(next) {}
    bool operator==(const BufferBarrier&) const = default;

    BufferId buffer;
    BufferState state;
};

struct TextureBarrier {
    /// Covers the whole texture.
    TextureBarrier(ImageId resource, TextureState next) : texture(resource), state(next) {}
    /// A count of zero covers nothing.
    TextureBarrier(ImageId resource, TextureState next, std::uint32_t first_mip, std::uint32_t mips,
                   std::uint32_t first_layer = 0, std::uint32_t layers = remaining)
        : texture(resource), state(next), firstMip(first_mip), numMips(mips),
          firstLayer(first_layer), numLayers(layers) {}
    bool operator==(const TextureBarrier&) const = default;

    ImageId texture;
    TextureState state;
    std::uint32_t firstMip = 0;
    std::uint32_t numMips = remaining;
    std::uint32_t firstLayer = 0;
    std::uint32_t numLayers = remaining;
};

struct BarrierLists {
    std::vector<BufferBarrier> buffers;
    std::vector<TextureBarrier> textures;
};

/// The state that each resource of the set needs. A sampled texture gets both shader resource
/// states, since any stage may use the set.
BarrierLists collectBarriers(const ResourceSet& set, Site site = Site::here());

class CommandBuffer : public barrier::CommandBuffer {
public:
    /// Each is one barrier call, or none if everything is in its state already.
    CommandBuffer& barrier(BufferBarrier buffer, Site site = Site::here());
    CommandBuffer& barrier(TextureBarrier texture, Site site = Site::here());
    CommandBuffer& barrier(std::span<const BufferBarrier> buffers, Site site = Site::here());
    CommandBuffer& barrier(std::span<const TextureBarrier> textures, Site site = Site::here());
    CommandBuffer& barrier(std::span<const BufferBarrier> buffers,
                           std::span<const TextureBarrier> textures, Site site = Site::here());
    CommandBuffer& barrier(std::initializer_list<BufferBarrier> buffers, Site site = Site::here()) {
        return barrier(std::span(buffers), site);
    }
    CommandBuffer& barrier(std::initializer_list<TextureBarrier> textures,
                           Site site = Site::here()) {
        return barrier(std::span(textures), site);
    }
    CommandBuffer& barrier(std::initializer_list<BufferBarrier> buffers,
                           std::initializer_list<TextureBarrier> textures,
                           Site site = Site::here()) {
        return barrier(std::span(buffers), std::span(textures), site);
    }

    /// Orders two uses in the UnorderedAccess state, which naming that state again does not.
    CommandBuffer& resourceBarrierUnorderedAccessView(BufferId buffer, Site site = Site::here());
    CommandBuffer& resourceBarrierUnorderedAccessView(ImageId texture, Site site = Site::here());

private:
    friend class Recorder;
    explicit CommandBuffer(barrier::CommandBuffer commands)
        : barrier::CommandBuffer(std::move(commands)) {}
};

/// Resources start in the state None.
class Recorder : public barrier::Recorder {
public:
    explicit Recorder(const Destination& destination);

    [[nodiscard]] CommandBuffer begin(std::string_view name = {}, QueueId queue = QueueId::None,
                                      Site site = Site::here()) {
        return CommandBuffer(barrier::Recorder::begin(name, queue, site));
    }
};

} // namespace barrier::evergine

#include "format/macros/restore.h"
