#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_scalar_block_layout : require
#include "common.glsl"
// No cbuffer can have either layout.
layout(binding = 2, std430) uniform Table { uint words[32]; uvec2 pairs[8]; };
layout(push_constant) uniform Constants { uint salts[3]; uvec2 pair; mat2 matrix; };

void main() {
    results[index] = words[index % 32u] * scale + pairs[index % 8u].y + salts[index % 3u] + pair.y +
                     floatBitsToUint(matrix[index & 1u].y);
}
