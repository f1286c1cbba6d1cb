#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
layout(location = 0) in vec4 particle;
layout(location = 0) out vec2 corner;
layout(location = 1) out vec3 glow;

void main() {
    corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
    glow = 0.15 + palette(0.02 + 0.07 * particle.w);
    gl_Position = project(particle.xyz) + vec4(corner * lens * 0.1, 0.0, 0.0);
}
