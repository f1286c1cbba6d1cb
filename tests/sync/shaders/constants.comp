#version 450
// Push constants that end in a nested row-major matrix, and arrays of each kind of length.

layout(constant_id = 0) const int chosen = 2;
struct Inner { float first; mat2x3 turn; };
layout(push_constant, row_major) uniform Constants { vec4 colors[2]; Inner inner; };
layout(binding = 0) buffer Result { float result; };
layout(binding = 1) uniform samplerCubeArray skies[3];
layout(binding = 2) uniform sampler3D volumes[chosen];

void main() {
    result = colors[1].x + inner.turn[0][0] + textureLod(skies[2], vec4(0), 0).x;
}
