#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(binding = 0) uniform sampler2D scene;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() { color = vec4(tonemap(texture(scene, uv).rgb), 1.0); }
