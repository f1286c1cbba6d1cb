#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_nonuniform_qualifier : require
#include "../common.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform writeonly image2D canvases[];
layout(push_constant) uniform Constants {
    uint slot;
    uint style;
};

// Waves, in a direction and in colours that the style decides.
void main() {
    vec2 at = (vec2(gl_GlobalInvocationID.xy) + 0.5) / 32.0;
    vec2 waves = vec2(style % 3u, 1u + style / 3u % 2u);
    float crest = 0.5 + 0.5 * sin(6.2832 * dot(at, waves));
    vec3 color = mix(palette(0.13 * float(style)), vec3(0.9), 0.7 * crest * crest);
    imageStore(canvases[slot], ivec2(gl_GlobalInvocationID.xy), vec4(color, 1.0));
}
