// Stores a large descriptor table so that a change costs only the part that it is in.
#pragma once

#include <algorithm>

#include "format/trace_builder.h"

namespace barrier {

/// A part holds the elements of one binding that have the same quotient by this.
inline constexpr std::uint32_t part_elements = 256;

/// As TraceBuilder::share, in parts if the group is large. Its layout has no dynamic offsets.
inline BindGroupId share_in_parts(TraceBuilder& builder, const BindGroup& group) {
    if (group.descriptors.size() <= part_elements) {
        return builder.share(group);
    }
    BindGroup whole{.layout = group.layout};
    for (auto first = group.descriptors.begin(); first != group.descriptors.end();) {
        const auto end = std::find_if(first, group.descriptors.end(), [&](const Descriptor& next) {
            return next.binding != first->binding ||
                   next.element / part_elements != first->element / part_elements;
        });
        whole.parts.push_back(
            builder.share(BindGroup{.layout = group.layout, .descriptors = {first, end}}));
        first = end;
    }
    return builder.share(std::move(whole));
}

} // namespace barrier
