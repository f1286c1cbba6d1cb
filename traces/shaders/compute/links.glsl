// One step of a compute chain through device addresses.
#extension GL_EXT_buffer_reference : require
#include "../common.glsl"

layout(buffer_reference, buffer_reference_align = 8) buffer Values { uint at[]; };
layout(buffer_reference, buffer_reference_align = 8) buffer Link {
    Values source;
    Values target;
};

// Each value rests on two of the step before, so a dispatch that starts early changes the result.
void advance(Values source, Values target) {
    uint index = gl_GlobalInvocationID.x;
    target.at[index] = hash(source.at[index] + 3u * source.at[(index * 67u + 1u) % 4096u] + index);
}
