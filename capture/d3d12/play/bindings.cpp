// From root arguments and descriptor heaps to what is in each register that a pipeline uses.
#include "capture/d3d12/play/player.h"

#include "capture/recorder/internal/resource_set.h"

namespace barrier::interposer {
namespace {

using recording::RegisterSlot;

bool is_endless(const RegisterSlot& slot) {
    return any(slot.slot.layout.flags & DescriptorBinding::PartiallyBound);
}

/// Nothing if the shader's dimension can't show the texture.
std::optional<ImageSlice> fitted(ImageSlice slice, const Image& image, ImageViewType wanted) {
    using enum ImageViewType;
    const ImageType needed = wanted == Type3D                            ? ImageType::Type3D
                             : wanted == Type1D || wanted == Type1DArray ? ImageType::Type1D
                                                                         : ImageType::Type2D;
    ImageRange& range = slice.range;
    if (image.type != needed || range.first_layer >= image.layers ||
        range.first_mip >= image.mips) {
        return std::nullopt;
    }
    range.mips = std::min(range.mips, image.mips - range.first_mip);
    range.layers = std::min(range.layers, image.layers - range.first_layer);
    if (wanted == Cube || wanted == CubeArray) {
        range.layers = wanted == Cube ? std::min(range.layers / 6, 1U) * 6 : range.layers / 6 * 6;
        return range.layers != 0 && any(image.flags & ImageCreate::CubeCompatible)
                   ? std::optional(slice)
                   : std::nullopt;
    }
    return wanted == Type1D || wanted == Type2D ? slice.layer(range.first_layer) : slice;
}

} // namespace

void Player::set_root_constants(RootArguments& root, UINT parameter, UINT first,
                                std::span<const std::uint32_t> values) {
    for (const RootSource& source : layout_of(root).sources) {
        const std::size_t start = source.offset / sizeof(std::uint32_t) + first;
        if (source.from == RootSource::Constants && source.parameter == parameter &&
            start + values.size() <= root.constants.size()) {
            std::ranges::copy(values, root.constants.begin() + static_cast<std::ptrdiff_t>(start));
        }
    }
}

std::span<const SharedView> Player::descriptors(UINT64 table, std::uint64_t offset) const {
    for (ID3D12DescriptorHeap* native : settings.heaps) {
        const auto& heap = registry_.need<DescriptorHeapState>(native);
        if (const UINT64 index = (table - heap.gpu_start) / heap.step;
            table >= heap.gpu_start && index < heap.size) {
            return std::span(heap.views)
                .subspan(std::min<std::size_t>(index + offset, heap.views.size()));
        }
    }
    return {};
}

std::uint32_t Player::table_size(const PipelineState::Variant& pipeline,
                                 const RootArguments& root) const {
    std::size_t size = 0;
    for (const RegisterSlot& wanted : pipeline.registers) {
        const RootSource* source =
            is_endless(wanted) ? layout_of(root).find(wanted.kind, wanted.place) : nullptr;
        if (source != nullptr && source->from == RootSource::Table) {
            size = std::max(
                size, std::min<std::size_t>(
                          descriptors(root.values.at(source->parameter), source->offset).size(),
                          source->count));
        }
    }
    return static_cast<std::uint32_t>(size);
}

// A descriptor of another kind than the shader's is one that the shader must not reach.
Binding Player::binding_of(const View* view, const RegisterSlot& wanted) {
    const Binding nothing = null_descriptor(wanted.kind);
    if (view == nullptr ||
        (view->fault.empty() && recording::register_kind(view->binding) != wanted.kind)) {
        return nothing;
    }
    if (wanted.kind == RegisterKind::Sampler) {
        return sampler_only(capture_.sampler_id(view->sampler));
    }
    if (wanted.kind == RegisterKind::Constants) {
        const std::uint64_t size = std::min<std::uint64_t>(view->binding.buffer.size, wanted.bytes);
        return capture_.locate(view->address, size).first != nullptr
                   ? uniform(bytes_at(view->address, size, Touch::Reads))
                   : nothing;
    }
    const std::shared_ptr<ResourceState> seen = view->resource.lock();
    if (!view->fault.empty() && (seen || !is_endless(wanted))) {
        unsupported(view->fault);
    }
    if (!seen || seen->is_buffer() != recording::is_texel_buffer(wanted.slot.layout.type)) {
        return nothing;
    }
    Binding binding = view->binding;
    if (!seen->is_buffer()) {
        const std::optional<ImageSlice> slice =
            fitted(binding.image, seen->image, wanted.slot.view_type);
        if (slice) {
            binding.image = *slice;
            binding.image.image = capture_.image_id(*seen);
        }
        return slice ? binding : nothing;
    }
    binding.buffer = bytes(*seen, binding.buffer.offset, binding.buffer.size, Touch::Reads);
    if (binding.writable) {
        bytes(*seen, binding.buffer.offset, binding.buffer.size, Touch::Writes);
    }
    if (const std::shared_ptr<ResourceState> counter = view->counter.lock()) {
        binding.counter = bytes(*counter, binding.counter.offset, sizeof(UINT), Touch::Reads);
    }
    return binding.buffer.size != 0 ? binding : nothing;
}

void Player::add_bindings(const RegisterSlot& wanted, const RootArguments& root,
                          std::vector<Binding>& bindings) {
    const RootLayout& layout = layout_of(root);
    for (std::uint32_t element = 0; element < wanted.slot.layout.count; ++element) {
        const HlslRegister place{wanted.place.index + element, wanted.place.space,
                                 wanted.place.stages};
        const RootSource* source = layout.find(wanted.kind, place);
        const UINT64 value = source != nullptr ? root.values.at(source->parameter) : 0;
        Binding binding = null_descriptor(wanted.kind);
        if (source == nullptr) {
            // The runtime takes an array that is longer than its range.
        } else if (source->from == RootSource::StaticSampler) {
            binding = sampler_only(capture_.sampler_id(source->sampler));
        } else if (source->from == RootSource::Table) {
            const auto rest = descriptors(value, std::uint64_t{source->offset} + place.index -
                                                     source->first.index);
            binding = binding_of(rest.empty() ? nullptr : rest.front().get(), wanted);
        } else if (value != 0 && wanted.kind == RegisterKind::Constants) {
            binding = uniform(bytes_at(value, wanted.bytes, Touch::Reads));
        } else if (value != 0) {
            const BufferSlice rest = bytes_at(value, remaining_bytes, Touch::Reads);
            binding = wanted.kind == RegisterKind::Unordered
                          ? storage(bytes_at(value, remaining_bytes, Touch::Writes))
                          : structured(rest);
            binding.buffer.size -= binding.buffer.size % sizeof(std::uint32_t);
        }
        if (!binding.is_null || !is_endless(wanted)) {
            bindings.push_back(binding.in_register(place.index, place.space, place.stages));
        }
    }
}

void Player::bind(const PipelineState::Variant& pipeline, const RootArguments& root) {
    commands_.push_constants(root.constants, 0, site_);
    if (bound_ == std::pair(pipeline.id, root.values)) {
        return;
    }
    const auto set_of = [&](bool endless) {
        std::vector<Binding> bindings;
        for (const RegisterSlot& wanted : pipeline.registers) {
            if (is_endless(wanted) == endless && wanted.kind != RegisterKind::Counter &&
                wanted.slot.layout.type != DescriptorType::InlineUniformBlock) {
                add_bindings(wanted, root, bindings);
            }
        }
        return capture_.recorder.create_set(bindings, site_);
    };
    std::vector<UINT64> starts;
    for (const RegisterSlot& wanted : pipeline.registers) {
        if (const RootSource* source =
                is_endless(wanted) ? layout_of(root).find(wanted.kind, wanted.place) : nullptr) {
            starts.push_back(root.values.at(source->parameter));
        }
    }
    const std::pair key(pipeline.id, starts);
    if (!tables_.contains(key)) {
        tables_.emplace(key, set_of(true));
    }
    commands_.bind(0, set_of(false), site_).bind(1, tables_.at(key), site_);
    bound_ = {pipeline.id, root.values};
}

} // namespace barrier::interposer
