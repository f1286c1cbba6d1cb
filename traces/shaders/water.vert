#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
layout(location = 0) out vec3 position;

void main() {
    position = vec3((gl_VertexIndex & 1) * 17.0 - 8.5, 0.45, (gl_VertexIndex >> 1) * 17.0 - 8.5);
    gl_Position = project(position);
}
