// What descriptor sets and descriptor buffers share.
#pragma once

#include "capture/layer/state/capture.h"
#include "format/bind_group_parts.h"
#include "sync/uses/pipelines.h"

namespace barrier::layer {

/// Walks the elements of a set. An update that passes the end of a binding goes on in the next.
class SetCursor {
public:
    SetCursor(SetState& set, std::uint32_t binding, std::uint32_t element)
        : set_(set), layouts_(set.layout->layout.value.bindings), element_(element) {
        index_ =
            std::partition_point(layouts_.begin(), layouts_.end(),
                                 [&](const auto& layout) { return layout.binding < binding; }) -
            layouts_.begin();
        advance(0);
    }

    [[nodiscard]] bool valid() const { return index_ < layouts_.size(); }
    [[nodiscard]] DescriptorType type() const { return layouts_[index_].type; }

    void advance(std::uint32_t count = 1) {
        element_ += count;
        for (; valid() && element_ >= layouts_[index_].count; ++index_) {
            element_ -= layouts_[index_].count;
        }
    }

    [[nodiscard]] SamplerId immutable_sampler() const {
        const auto& samplers = set_.layout->immutable_samplers[index_];
        return samplers.empty() ? SamplerId::None : samplers[element_];
    }

    [[nodiscard]] Descriptor descriptor() const {
        const std::vector<Descriptor>& elements = set_.bindings[index_];
        Descriptor found = element_ < elements.size() ? elements[element_] : Descriptor{};
        found.type = sync::type_of(found, type());
        return found;
    }

    /// The current byte of an inline uniform block.
    std::uint8_t& byte() {
        std::vector<std::uint8_t>& bytes = slot(0).bytes;
        bytes.resize(layouts_[index_].count);
        return bytes[element_];
    }

    void assign(Descriptor value) {
        if (immutable_sampler() != SamplerId::None) {
            value.sampler = immutable_sampler();
        }
        if (type() != DescriptorType::Mutable) {
            value.type = {};
        }
        slot(element_) = std::move(value);
    }

private:
    Descriptor& slot(std::uint32_t element) {
        std::vector<Descriptor>& elements = set_.bindings[index_];
        if (elements.size() <= element) {
            elements.resize(element + 1);
        }
        if (set_.layout->is_large) {
            set_.parts[{index_, element / part_elements}] = {};
        }
        return elements[element];
    }

    SetState& set_;
    const std::vector<BindingLayout>& layouts_;
    std::size_t index_;
    std::uint32_t element_;
};

/// `data` points to the structure or handle that goes with the type.
Descriptor read_descriptor(Capture& capture, DescriptorType type, const void* data);
/// Whether all that it names still lives.
bool is_usable(const Capture& capture, DescriptorType type, const Descriptor& descriptor);

std::shared_ptr<SetState> new_set(const std::shared_ptr<SetLayoutState>& layout);
BoundSet& set_slot(BindPoint& point, std::uint32_t index);

/// Asks the driver where a layout's descriptors lie in a descriptor buffer.
void place_in_buffer(Capture& capture, const VkDescriptorSetLayoutCreateInfo& info,
                     VkDescriptorSetLayout handle, SetLayoutState& layout);
/// Brings a set that lies in a descriptor buffer up to date with the bytes there.
void read_from_buffer(Capture& capture, SetState& set);

} // namespace barrier::layer
