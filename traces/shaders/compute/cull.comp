#version 460
#extension GL_GOOGLE_include_directive : require
#include "../field.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Counter { uint count; };
// The groups of a draw, and then its cluster.
layout(binding = 1) writeonly buffer Draws { uvec4 draws[]; };

void main() {
    uint cluster = gl_GlobalInvocationID.x;
    if (is_visible(cluster_corner(cluster), vec3(4.0 * spacing, tallest, 4.0 * spacing))) {
        draws[atomicAdd(count, 1u)] = uvec4(1u, 1u, 1u, cluster);
    }
}
