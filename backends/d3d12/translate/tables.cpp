#include "backends/d3d12/translate/tables.h"

#include <fmt/core.h>

#include "backends/d3d12/translate/resources.h"
#include "backends/d3d12/translate/slots.h"

namespace barrier::backends::d3d12 {

DescriptorTable make_table(const BindGroup& group, std::uint32_t binding, const Objects& objects) {
    DescriptorTable table;
    std::map<std::tuple<BufferId, std::uint64_t, std::uint64_t, Format, ImageViewId, SamplerId>,
             std::size_t>
        slots;
    const auto add = [&](const BindGroup& part) {
        for (const Descriptor& each : part.descriptors) {
            if (each.binding != binding) {
                continue;
            }
            const auto [slot, is_new] = slots.try_emplace(
                {each.buffer, each.offset, each.size, each.texel_format, each.view, each.sampler},
                slots.size());
            if (slots.size() > most_table_slots || each.element >= longest_table) {
                refuse(fmt::format("a dynamic index into more than {} different descriptors, or "
                                   "{} in all, as binding {} of \"{}\" has",
                                   most_table_slots, longest_table, binding,
                                   objects.name(group.id)));
            }
            if (is_new) {
                table.elements.push_back(each.element);
            }
            table.slots.resize(std::max<std::size_t>(table.slots.size(), each.element + 1));
            table.slots[each.element] = static_cast<std::uint8_t>(slot->second);
        }
    };
    add(group);
    for (const BindGroupId part : group.parts) {
        add(objects.get(part));
    }
    return table;
}

} // namespace barrier::backends::d3d12
