// Descriptor buffers, which become the bind groups that their bytes stand for at each submission.
#include <cstring>

#include "capture/layer/descriptors/sets.h"
#include "capture/layer/state/device.h"

namespace barrier::layer {
namespace {

bool holds_descriptors(const Capture& capture, BufferId buffer) {
    return buffer != BufferId::None &&
           any(capture.file.objects().get(buffer).usage &
               (BufferUsage::SamplerDescriptorBuffer | BufferUsage::ResourceDescriptorBuffer));
}

Descriptor addressed_descriptor(const Capture& capture, const VkDescriptorAddressInfoEXT* info,
                                bool has_texels) {
    const auto range =
        info != nullptr ? range_at(capture, info->address, info->range) : std::nullopt;
    if (!range) {
        return {};
    }
    return {.buffer = range->buffer,
            .offset = range->offset,
            .size = range->size,
            .texel_format = has_texels ? static_cast<Format>(info->format) : Format::Undefined};
}

Descriptor described(Capture& capture, const VkDescriptorGetInfoEXT& info) {
    const auto type = static_cast<DescriptorType>(info.type);
    switch (type) {
    case DescriptorType::Sampler: {
        const VkDescriptorImageInfo alone{*info.data.pSampler};
        return read_descriptor(capture, type, &alone);
    }
    case DescriptorType::UniformTexelBuffer:
    case DescriptorType::StorageTexelBuffer:
        return addressed_descriptor(capture, info.data.pUniformTexelBuffer, true);
    case DescriptorType::UniformBuffer:
    case DescriptorType::StorageBuffer:
        return addressed_descriptor(capture, info.data.pUniformBuffer, false);
    case DescriptorType::AccelerationStructure:
        for (const StructureId id : capture.file.objects().structures()) {
            if (capture.file.objects().get(id).address == info.data.accelerationStructure) {
                return {.structure = id};
            }
        }
        return {};
    default:
        return info.data.pSampledImage != nullptr
                   ? read_descriptor(capture, type, info.data.pSampledImage)
                   : Descriptor{};
    }
}

void forget_dead_descriptors(Capture& capture) {
    DescriptorBufferTables& known = capture.descriptor_buffers;
    const auto is_dead = [&](const Descriptor& each) {
        return !is_usable(capture, each.type, each);
    };
    std::erase_if(known.by_bytes,
                  [&](const auto& entry) { return std::ranges::all_of(entry.second, is_dead); });
    std::erase_if(known.by_destination, [&](const auto& entry) { return is_dead(entry.second); });
    std::erase_if(known.tables, [](const auto& entry) { return entry.second.expired(); });
    known.next_pruning = 2 * (known.by_bytes.size() + known.by_destination.size()) + 4096;
}

/// What the bytes of one element stand for. `place` is where the program sees them, if it does.
Descriptor meaning_of(Capture& capture, DescriptorType wanted, std::string_view bytes,
                      const void* place) {
    const DescriptorBufferTables& known = capture.descriptor_buffers;
    const auto put_there = known.by_destination.find(place);
    const Descriptor* found = nullptr;
    bool is_in_doubt = false;
    for (const auto& [type, size] : known.sizes) {
        const auto candidates = type == wanted || wanted == DescriptorType::Mutable
                                    ? known.by_bytes.find(std::string(bytes.substr(0, size)))
                                    : known.by_bytes.end();
        if (candidates == known.by_bytes.end()) {
            continue;
        }
        for (const Descriptor& each : candidates->second) {
            if (each.type != type || !is_usable(capture, type, each)) {
                continue;
            }
            if (put_there != known.by_destination.end() && put_there->second == each) {
                return each;
            }
            is_in_doubt |=
                found != nullptr && (found->type != type || found->layout != each.layout);
            found = &each;
        }
    }
    if (is_in_doubt) {
        capture.unsupported("a copied descriptor whose bytes stand for several layouts or types");
    }
    return found != nullptr ? *found : Descriptor{.type = wanted};
}

Ticket oldest_in_flight(const Capture& capture) {
    Ticket oldest = capture.last_ticket;
    for (const auto& [id, queue] : capture.queues.states) {
        oldest =
            queue.in_flight.empty() ? oldest : std::min(oldest, queue.in_flight.front().ticket);
    }
    return oldest;
}

/// As the commands that are being submitted will find them.
std::vector<std::uint8_t> bytes_in(const Capture& capture, const BufferRange& range) {
    std::vector<std::uint8_t> bytes(range.size);
    const std::uint8_t* const live = capture.host_memory.live_bytes(range.buffer);
    if (live != nullptr) {
        std::copy_n(live + range.offset, range.size, bytes.begin());
    }
    const auto& all_written = capture.descriptor_buffers.written;
    if (const auto written = all_written.find(range.buffer); written != all_written.end()) {
        const Ticket oldest = live != nullptr ? oldest_in_flight(capture) : 0;
        written->second.copied.for_each_part(span_of(range), [&](Span part, const Ticket* ticket) {
            if (ticket != nullptr && *ticket >= oldest) {
                std::memcpy(&bytes[part.begin - range.offset], &written->second.bytes[part.begin],
                            part.size());
            }
        });
    }
    return bytes;
}

void note_upload(Capture& capture, BufferId buffer, std::uint64_t offset,
                 std::span<const std::uint8_t> bytes) {
    DescriptorBufferTables::Written& written = capture.descriptor_buffers.written[buffer];
    const Span span{offset, offset + bytes.size()};
    written.bytes.resize(std::max<std::size_t>(written.bytes.size(), span.end));
    std::ranges::copy(bytes, written.bytes.data() + offset);
    written.copied.assign(span, capture.last_ticket);
    written.unknown.erase(span);
}

std::shared_ptr<SetState> set_at(Capture& capture, const std::shared_ptr<SetLayoutState>& layout,
                                 const BufferRange& memory) {
    std::weak_ptr<SetState> unkept;
    std::weak_ptr<SetState>& kept =
        layout->is_large ? capture.descriptor_buffers.tables[{memory.buffer, memory.offset}]
                         : unkept;
    std::shared_ptr<SetState> set = kept.lock();
    if (!set || set->layout != layout) {
        kept = set = new_set(layout);
        set->memory = memory;
    }
    return set;
}

} // namespace

void learn_descriptor_sizes(Capture& capture,
                            const VkPhysicalDeviceDescriptorBufferPropertiesEXT& properties,
                            bool is_robust) {
    using enum DescriptorType;
    const auto& it = properties;
    capture.descriptor_buffers.sizes = {
        {Sampler, it.samplerDescriptorSize},
        {CombinedImageSampler, it.combinedImageSamplerDescriptorSize},
        {SampledImage, it.sampledImageDescriptorSize},
        {StorageImage, it.storageImageDescriptorSize},
        {UniformTexelBuffer, is_robust ? it.robustUniformTexelBufferDescriptorSize
                                       : it.uniformTexelBufferDescriptorSize},
        {StorageTexelBuffer, is_robust ? it.robustStorageTexelBufferDescriptorSize
                                       : it.storageTexelBufferDescriptorSize},
        {UniformBuffer,
         is_robust ? it.robustUniformBufferDescriptorSize : it.uniformBufferDescriptorSize},
        {StorageBuffer,
         is_robust ? it.robustStorageBufferDescriptorSize : it.storageBufferDescriptorSize},
        {InputAttachment, it.inputAttachmentDescriptorSize},
        {AccelerationStructure, it.accelerationStructureDescriptorSize}};
    capture.descriptor_buffers.splits_arrays =
        it.combinedImageSamplerDescriptorSingleArray == VK_FALSE;
}

void place_in_buffer(Capture& capture, const VkDescriptorSetLayoutCreateInfo& info,
                     VkDescriptorSetLayout handle, SetLayoutState& layout) {
    constexpr VkFlags elsewhere =
        VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR |
        VK_DESCRIPTOR_SET_LAYOUT_CREATE_EMBEDDED_IMMUTABLE_SAMPLERS_BIT_EXT;
    if ((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) == 0 ||
        (info.flags & elsewhere) != 0) {
        return;
    }
    const Device& device = capture.device;
    const auto size_of = [&](VkDescriptorType type) -> std::uint64_t {
        const auto& sizes = capture.descriptor_buffers.sizes;
        const auto found = sizes.find(static_cast<DescriptorType>(type));
        return found != sizes.end() ? found->second : 0;
    };
    const auto* lists = find_in_chain<VkMutableDescriptorTypeCreateInfoEXT>(
        info.pNext, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
    std::map<std::uint32_t, std::uint64_t> strides;
    for (std::uint32_t i = 0; i < info.bindingCount; ++i) {
        std::uint64_t& stride = strides[info.pBindings[i].binding];
        stride = size_of(info.pBindings[i].descriptorType);
        if (lists != nullptr && i < lists->mutableDescriptorTypeListCount) {
            const VkMutableDescriptorTypeListEXT& list = lists->pMutableDescriptorTypeLists[i];
            for (const VkDescriptorType type :
                 items(list.pDescriptorTypes, list.descriptorTypeCount)) {
                stride = std::max(stride, size_of(type));
            }
        }
    }
    device.next.GetDescriptorSetLayoutSizeEXT(device.handle, handle, &layout.bytes);
    for (const BindingLayout& binding : layout.layout.value.bindings) {
        ByteRange& place = layout.places.emplace_back(ByteRange{0, strides[binding.binding]});
        device.next.GetDescriptorSetLayoutBindingOffsetEXT(device.handle, handle, binding.binding,
                                                           &place.offset);
        layout.is_unreadable |= !binding.samplers.empty() ||
                                (binding.type == DescriptorType::CombinedImageSampler &&
                                 binding.count > 1 && capture.descriptor_buffers.splits_arrays);
    }
}

void read_from_buffer(Capture& capture, SetState& set) {
    if (!capture.is_alive(set.memory.buffer)) {
        set.memory = {};
        set.snapshot = {};
        return;
    }
    const std::vector<std::uint8_t> before =
        std::exchange(set.read_bytes, bytes_in(capture, set.memory));
    const std::uint64_t version = capture.descriptor_buffers.version;
    if (std::exchange(set.read_version, version) == version && before == set.read_bytes) {
        return;
    }
    const std::string_view bytes(reinterpret_cast<const char*>(set.read_bytes.data()),
                                 set.read_bytes.size());
    const std::uint8_t* const live = capture.host_memory.live_bytes(set.memory.buffer);
    const std::vector<BindingLayout>& bindings = set.layout->layout.value.bindings;
    for (std::size_t index = 0; index < set.layout->places.size(); ++index) {
        const bool is_inline = bindings[index].type == DescriptorType::InlineUniformBlock;
        const std::uint64_t size = is_inline ? 1 : set.layout->places[index].size;
        std::uint64_t at = set.layout->places[index].offset;
        SetCursor cursor(set, bindings[index].binding, 0);
        for (std::uint32_t left = bindings[index].count; left != 0 && at + size <= bytes.size();
             --left, at += size, cursor.advance()) {
            if (is_inline) {
                cursor.byte() = set.read_bytes[at];
                set.snapshot = {};
            } else if (Descriptor now =
                           meaning_of(capture, cursor.type(), bytes.substr(at, size),
                                      live != nullptr ? live + set.memory.offset + at : nullptr);
                       now != cursor.descriptor()) {
                cursor.assign(std::move(now));
                set.snapshot = {};
            }
        }
    }
}

bool uploads_descriptors(const Capture& capture, const Operation& operation) {
    if (capture.descriptor_buffers.sizes.empty()) {
        return false;
    }
    const auto* copy = std::get_if<CopyBuffer>(&operation);
    const auto* update = std::get_if<UpdateBuffer>(&operation);
    return (copy != nullptr && holds_descriptors(capture, copy->dst)) ||
           (update != nullptr && holds_descriptors(capture, update->buffer));
}

void follow_descriptor_upload(Capture& capture, const Piece& piece) {
    if (piece.commands.empty() || !uploads_descriptors(capture, piece.commands.back().op)) {
        return;
    }
    if (const auto* update = std::get_if<UpdateBuffer>(&piece.commands.back().op)) {
        return note_upload(capture, update->buffer, update->offset, update->bytes);
    }
    const auto& copy = std::get<CopyBuffer>(piece.commands.back().op);
    const bool is_known =
        capture.host_memory.live_bytes(copy.src) != nullptr || holds_descriptors(capture, copy.src);
    for (const BufferCopy& region : copy.regions) {
        if (is_known) {
            note_upload(capture, copy.dst, region.dst_offset,
                        bytes_in(capture, {copy.src, region.src_offset, region.size}));
        } else {
            capture.descriptor_buffers.written[copy.dst].unknown.assign(
                {region.dst_offset, region.dst_offset + region.size});
        }
    }
}

void follow_descriptor_use(Capture& capture, const sync::Use& use) {
    if (!holds_descriptors(capture, use.buffer)) {
        return;
    }
    RangeSet& unknown = capture.descriptor_buffers.written[use.buffer].unknown;
    if (any(use.access & Access::ShaderStorageWrite)) {
        unknown.assign(span_of(use.bytes));
    } else if (use.access == Access::DescriptorBufferRead) {
        unknown.for_each_part(span_of(use.bytes), [&](Span /*part*/, const auto* is_unknown) {
            if (is_unknown != nullptr) {
                capture.unsupported("descriptors that the device has put into a descriptor buffer");
            }
        });
    }
}

void get_descriptor(Capture& capture, const VkDescriptorGetInfoEXT* info, std::size_t size,
                    void* bytes) {
    DescriptorBufferTables& known = capture.descriptor_buffers;
    Descriptor descriptor = described(capture, *info);
    descriptor.type = static_cast<DescriptorType>(info->type);
    std::vector<Descriptor>& meanings = known.by_bytes[{static_cast<const char*>(bytes), size}];
    if (std::ranges::find(meanings, descriptor) == meanings.end()) {
        std::erase_if(meanings,
                      [&](const Descriptor& each) { return !is_usable(capture, each.type, each); });
        meanings.push_back(descriptor);
    }
    known.by_destination[bytes] = std::move(descriptor);
    ++known.version;
    if (known.by_bytes.size() + known.by_destination.size() > known.next_pruning) {
        forget_dead_descriptors(capture);
    }
}

void cmd_bind_descriptor_buffers(CommandBuffer& recording, std::uint32_t count,
                                 const VkDescriptorBufferBindingInfoEXT* infos) {
    recording.descriptor_buffers.clear();
    for (const VkDescriptorBufferBindingInfoEXT& info : items(infos, count)) {
        recording.descriptor_buffers.push_back(info.address);
    }
}

void cmd_set_descriptor_buffer_offsets(CommandBuffer& recording, VkPipelineBindPoint which,
                                       VkPipelineLayout layout, std::uint32_t first,
                                       std::uint32_t count, const std::uint32_t* buffers,
                                       const VkDeviceSize* offsets) {
    Capture& capture = *recording.capture;
    BindPoint* point = recording.bind_point(which);
    for (std::uint32_t i = 0; point != nullptr && i < count; ++i) {
        const auto& shape = capture.pipelines.layouts.get(layout)->sets.at(first + i);
        const auto memory = range_at(
            capture, recording.descriptor_buffers.at(buffers[i]) + offsets[i], shape->bytes);
        if (!memory || shape->is_unreadable) {
            recording.unsupported(
                "vkCmdSetDescriptorBufferOffsetsEXT with a set that can't be read");
        }
        set_slot(*point,
                 first + i) = {.set = set_at(capture, shape, memory.value_or(BufferRange{}))};
    }
}

void cmd_bind_descriptor_buffer_embedded_samplers(CommandBuffer& recording,
                                                  VkPipelineBindPoint which,
                                                  VkPipelineLayout layout, std::uint32_t index) {
    if (BindPoint* point = recording.bind_point(which)) {
        set_slot(*point, index) = {
            .set = new_set(recording.capture->pipelines.layouts.get(layout)->sets.at(index))};
    }
}

#ifdef VK_VERSION_1_4
void cmd_set_descriptor_buffer_offsets2(CommandBuffer& recording,
                                        const VkSetDescriptorBufferOffsetsInfoEXT* info) {
    for_each_bind_point(info->stageFlags, [&](VkPipelineBindPoint which) {
        cmd_set_descriptor_buffer_offsets(recording, which, info->layout, info->firstSet,
                                          info->setCount, info->pBufferIndices, info->pOffsets);
    });
}

void cmd_bind_descriptor_buffer_embedded_samplers2(
    CommandBuffer& recording, const VkBindDescriptorBufferEmbeddedSamplersInfoEXT* info) {
    for_each_bind_point(info->stageFlags, [&](VkPipelineBindPoint which) {
        cmd_bind_descriptor_buffer_embedded_samplers(recording, which, info->layout, info->set);
    });
}
#endif

} // namespace barrier::layer
