#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(location = 0) in vec3 light;
layout(location = 0) out vec4 color;

void main() { color = vec4(tonemap(light), 1.0); }
