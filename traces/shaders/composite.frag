#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D bloom;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec3 light = textureLod(scene, uv, 0.0).rgb + 0.13 * textureLod(bloom, uv, 0.0).rgb;
    float vignette = 1.0 - 0.9 * dot(uv - 0.5, uv - 0.5);
    color = vec4(tonemap(light * vignette), 1.0);
}
