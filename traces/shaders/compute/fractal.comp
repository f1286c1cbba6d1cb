#version 450
#extension GL_GOOGLE_include_directive : require
#include "../common.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform writeonly image2D target;
layout(push_constant) uniform Constants { vec2 seed; };

// A Julia set.
void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(target);
    if (any(greaterThanEqual(texel, size))) {
        return;
    }
    vec2 uv = (vec2(texel) + 0.5) / vec2(size);
    vec2 z = (uv - 0.5) * vec2(3.2, 1.8);
    float glow = 0.0;
    for (int step = 0; step < 48 && dot(z, z) < 256.0; ++step) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + seed;
        glow += exp(-length(z));
    }
    imageStore(target, texel, vec4(tonemap(palette(0.5 + 0.04 * glow) * glow * glow * 0.004), 1.0));
}
