#version 460
#extension GL_GOOGLE_include_directive : require
#include "../common.glsl"
layout(local_size_x = 82) in;

// A VkAccelerationStructureInstanceKHR.
struct Instance {
    vec4 rows[3];
    uint index_and_mask;
    uint record_and_flags;
    uvec2 structure;
};
layout(binding = 0) writeonly buffer Instances { Instance instances[]; };
layout(push_constant) uniform Constants {
    uvec2 cube;
    float growth;
};

// Instance 0 is the ground, with a hit record of its own, and the rest stand on a grid of 9 by 9.
void main() {
    uint index = gl_GlobalInvocationID.x;
    vec3 size = vec3(17.0, 0.4, 17.0);
    vec3 corner = vec3(-8.5, -0.4, -8.5);
    if (index != 0u) {
        vec2 cell = vec2((index - 1u) % 9u, (index - 1u) / 9u) - 4.0;
        size = vec3(0.9, 0.2 + growth * random(index) * exp(-0.09 * dot(cell, cell)), 0.9);
        corner = vec3(cell.x, 0.0, cell.y) * 1.7 - vec3(0.45, 0.0, 0.45);
    }
    instances[index] = Instance(vec4[3](vec4(size.x, 0.0, 0.0, corner.x),
                                        vec4(0.0, size.y, 0.0, corner.y),
                                        vec4(0.0, 0.0, size.z, corner.z)),
                                0xff000000u | index, min(index, 1u), cube);
}
