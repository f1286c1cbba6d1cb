#version 450
#extension GL_GOOGLE_include_directive : require
#include "../common.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
layout(push_constant) uniform Constants { uint salt; };

// Each value rests on two of the step before, so a dispatch that starts early changes the result.
void main() {
    uint index = gl_GlobalInvocationID.x;
    target[index] = hash(source[index] + 3u * source[(index * 67u + 1u) % 4096u] + index + salt);
}
