#include "capture/recorder/evergine.h"

#include <algorithm>

#include "capture/recorder/internal/lowering.h"
#include "sync/dialects/native_values.h"

namespace barrier::evergine {
namespace {

static_assert(raw(BufferState::CopyDst | BufferState::UnorderedAccess) ==
              sync::evergine_buffer::writes);
static_assert(raw(TextureState::CopyDst | TextureState::RenderTarget |
                  TextureState::UnorderedAccess | TextureState::DepthWrite |
                  TextureState::ResolveDst | TextureState::PresentSrc) ==
              sync::evergine_texture::writes);

using namespace recording;

constexpr std::pair<BufferState, Usage> buffer_rows[] = {
    {BufferState::CopySrc, Usage::CopySrc},
    {BufferState::CopyDst, Usage::CopyDst},
    {BufferState::VertexBuffer, Usage::Vertices},
    {BufferState::IndexBuffer, Usage::Indices},
    {BufferState::UniformBuffer, Usage::Uniform},
    {BufferState::ShaderResource, Usage::ShaderRead | Usage::Indirect},
    {BufferState::UnorderedAccess, Usage::Storage},
};

constexpr std::pair<TextureState, Usage> texture_rows[] = {
    {TextureState::CopySrc, Usage::CopySrc},
    {TextureState::CopyDst, Usage::CopyDst},
    {TextureState::PixelShaderResource, Usage::PixelRead},
    {TextureState::NonPixelShaderResource, Usage::NonPixelRead},
    {TextureState::RenderTarget, Usage::Color},
    {TextureState::UnorderedAccess, Usage::Storage},
    {TextureState::DepthRead, Usage::DepthRead},
    {TextureState::DepthWrite, Usage::DepthRead | Usage::DepthWrite},
    {TextureState::ResolveSrc, Usage::ResolveSrc},
    {TextureState::ResolveDst, Usage::ResolveDst},
    {TextureState::PresentSrc, Usage::Present},
};

template <class Rows> Usage usages_in(const Rows& rows, std::uint32_t state) {
    Usage usages{};
    for (const auto& [flag, usage] : rows) {
        usages |= (state & raw(flag)) != 0 ? usage : Usage{};
        state &= ~raw(flag);
    }
    if (state != 0) {
        misuse("{} is no state of that kind of resource", state);
    }
    return usages;
}

/// The state that holds all the usages.
template <class State, std::size_t N>
State state_for(const std::pair<State, Usage> (&rows)[N], Usage usages) {
    State state{};
    for (const auto& [flag, usage] : rows) {
        state = any(usage & usages) ? state | flag : state;
    }
    return state;
}

Usage usages_of(const Resource& resource, std::uint32_t state) {
    if (resource.is_image()) {
        return usages_in(texture_rows, state);
    }
    const bool arguments = any(resource.buffer.usage & BufferUsage::IndirectBuffer);
    return usages_in(buffer_rows, state) & (arguments ? Usage::Any : ~Usage::Indirect);
}

/// A dependency that has only its target so far.
Dependency request(const Resource& resource, std::uint32_t state, const ImageRange& range) {
    usages_of(resource, state);
    return resource.covered_by({.native_new_layout = state}, range);
}

class StateRules final : public Rules {
public:
    [[nodiscard]] Contract contract() const override { return Contract::Vulkan; }
    [[nodiscard]] Dialect dialect() const override { return Dialect::StateOnly; }

    void barrier(Lowering& lowering, const Barrier& barrier) override {
        Barrier lowered{.dialect = Dialect::StateOnly};
        // Where one call names a part twice, the later state is the one that it ends in.
        std::unordered_map<const Part*, const Dependency*> last;
        for (const Dependency& asked : barrier.dependencies) {
            lowering.touch(asked)->for_each_part(
                asked.range, [&](const Part& part, const ImageRange&) { last[&part] = &asked; });
        }
        for (const Dependency& asked : barrier.dependencies) {
            Resource& resource = *lowering.touch(asked);
            if (resource.is_image() && (asked.range.mips == 0 || asked.range.layers == 0)) {
                // It does nothing, and stays for the checker to name.
                lowered.dependencies.push_back(asked);
            }
            resource.for_each_part(asked.range, [&](Part& part, const ImageRange& range) {
                // Only the unordered-access barrier comes with a state before.
                const bool orders_storage = asked.native_old_layout != 0;
                const std::uint64_t named_in = part.named_in;
                if (last[&part] != &asked) {
                    return;
                }
                if (orders_storage && part.state == asked.native_old_layout) {
                    append_merged(lowered.dependencies,
                                  change(lowering, resource, part, range, part.state));
                } else if (!orders_storage && part.state != asked.native_new_layout) {
                    append_merged(lowered.dependencies,
                                  change(lowering, resource, part, range, asked.native_new_layout));
                    resource.changes.add(run_, part.state);
                }
                part.named_in = orders_storage ? named_in : run_;
            });
        }
        if (!lowered.dependencies.empty()) {
            lowering.emit(std::move(lowered));
        }
    }

    Layout use(Lowering& lowering, const ResourceUse& need) override {
        ++run_;
        // What is in a table may well go unused, and only LiteFX's passes have inputs.
        if (!need.in_table && need.target != Target::Input) {
            need.resource->for_each_part(
                need.range, [&](const Part& part, const ImageRange& range) {
                    if (const std::optional<sync::Breach> breach = breach_by(need, part)) {
                        lowering.note(*breach, dialect(), *need.resource, part, range);
                    }
                });
            lowering.order_for_free(need, Usage::CopyDst | Usage::ResolveDst);
        }
        return lowering.settle(need);
    }

private:
    /// The wrong state of a texture shows in its layout, and needs no note.
    static std::optional<sync::Breach> breach_by(const ResourceUse& need, const Part& part) {
        const Resource& resource = *need.resource;
        if (resource.is_image()) {
            const bool relies =
                (has_all(part.permits, need.usage) || need.target == Target::Resolved) &&
                resource.changes.may_have_moved(part);
            return relies ? std::optional(sync::Breach{sync::BreachKind::UnnamedRange, part.state})
                          : std::nullopt;
        }
        // Upload and readback buffers never change state, and acceleration structures have none.
        // Any other buffer starts ready to be read.
        const bool writes = any(need.usage & (Usage::Storage | Usage::CopyDst));
        if (resource.buffer.host_visible ||
            any(resource.buffer.usage & BufferUsage::AccelerationStructureStorage) ||
            (part.state == 0 ? !writes : has_all(part.permits, need.usage))) {
            return std::nullopt;
        }
        return sync::Breach{sync::BreachKind::BufferState, part.state,
                            raw(state_for(buffer_rows, need.usage))};
    }

    static Dependency change(const Lowering& lowering, const Resource& resource, Part& part,
                             const ImageRange& range, std::uint32_t state) {
        const Usage usages = usages_of(resource, state);
        Scope source = scope_of(usages_of(resource, part.state), lowering.queue());
        if (part.state == 0 && (resource.image.presentable || resource.heap() != HeapId::None)) {
            // Its memory has had other users: the display, or a resource that it aliases.
            source.stages = Stage::AllCommands;
        }
        Dependency dependency = between(source, scope_of(usages, lowering.queue()));
        dependency.old_layout = part.layout;
        dependency.new_layout = layout_for(usages);
        dependency.native_old_layout = part.state;
        dependency.native_new_layout = state;
        part = {dependency.new_layout, usages, state};
        return resource.covered_by(dependency, range);
    }

    /// Rises with each use, so that barrier calls with no work between them count as one.
    std::uint64_t run_ = 1;
};

template <class I>
void order_storage(Encoder& commands, I id, std::uint32_t state, const Site& site) {
    commands.device().run(site, [&] {
        const Resource& resource = *commands.device().get(id);
        Dependency dependency = request(resource, state, resource.whole);
        dependency.native_old_layout = state;
        commands.add_barrier({{dependency}}, site);
    });
}

} // namespace

BarrierLists collectBarriers(const ResourceSet& set, Site site) {
    BarrierLists lists;
    const std::shared_ptr<SetData> data = at(site, [&] { return SetData::of(set); });
    for (const auto& [binding, resource, bytes] : data->entries) {
        const Usage usage = usage_of(binding, ShaderStage::Fragment | ShaderStage::Compute);
        if (resource && resource->is_image()) {
            const ImageRange& range = binding.image.range;
            lists.textures.emplace_back(binding.image.image, state_for(texture_rows, usage),
                                        range.first_mip, range.mips, range.first_layer,
                                        range.layers);
        } else if (resource) {
            // A buffer has one state, however many of its ranges are bound.
            const BufferState state = state_for(buffer_rows, usage);
            const BufferId buffer = resource->buffer.id;
            const auto known =
                std::find_if(lists.buffers.begin(), lists.buffers.end(),
                             [&](const BufferBarrier& other) { return other.buffer == buffer; });
            if (known == lists.buffers.end()) {
                lists.buffers.emplace_back(buffer, state);
            } else {
                known->state = known->state | state;
            }
        }
    }
    return lists;
}

CommandBuffer& CommandBuffer::barrier(BufferBarrier buffer, Site site) {
    return barrier(std::span(&buffer, 1), site);
}

CommandBuffer& CommandBuffer::barrier(TextureBarrier texture, Site site) {
    return barrier(std::span(&texture, 1), site);
}

CommandBuffer& CommandBuffer::barrier(std::span<const BufferBarrier> buffers, Site site) {
    return barrier(buffers, std::span<const TextureBarrier>(), site);
}

CommandBuffer& CommandBuffer::barrier(std::span<const TextureBarrier> textures, Site site) {
    return barrier(std::span<const BufferBarrier>(), textures, site);
}

CommandBuffer& CommandBuffer::barrier(std::span<const BufferBarrier> buffers,
                                      std::span<const TextureBarrier> textures, Site site) {
    Encoder& commands = encoder(site);
    commands.device().run(site, [&] {
        Barrier asked;
        for (const BufferBarrier& entry : buffers) {
            asked.dependencies.push_back(
                request(*commands.device().get(entry.buffer), raw(entry.state), {}));
        }
        for (const TextureBarrier& entry : textures) {
            const Resource& image = *commands.device().get(entry.texture);
            const ImageSlice slice = ImageSlice(entry.texture)
                                         .mip(entry.firstMip, entry.numMips)
                                         .layer(entry.firstLayer, entry.numLayers);
            asked.dependencies.push_back(request(image, raw(entry.state), image.range(slice)));
        }
        commands.add_barrier(std::move(asked), site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::resourceBarrierUnorderedAccessView(BufferId buffer, Site site) {
    order_storage(encoder(site), buffer, raw(BufferState::UnorderedAccess), site);
    return *this;
}

CommandBuffer& CommandBuffer::resourceBarrierUnorderedAccessView(ImageId texture, Site site) {
    order_storage(encoder(site), texture, raw(TextureState::UnorderedAccess), site);
    return *this;
}

Recorder::Recorder(const Destination& destination)
    : barrier::Recorder(destination, std::make_unique<StateRules>()) {}

} // namespace barrier::evergine
