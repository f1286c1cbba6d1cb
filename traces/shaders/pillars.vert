#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 face;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec3 albedo;
// A sample of the sun, or -1 for the camera.
layout(push_constant) uniform Constants { int view; };

// Instance 0 is the ground, and the rest stand on a grid of 9 by 9.
void main() {
    uint index = uint(gl_InstanceIndex);
    if (index == 0u) {
        position = corner * vec3(17.0, 0.4, 17.0) - vec3(8.5, 0.4, 8.5);
        albedo = vec3(0.55);
    } else {
        vec2 cell = vec2((index - 1u) % 9u, (index - 1u) / 9u) - 4.0;
        float height = 0.2 + random(index) * 5.0 * exp(-0.09 * dot(cell, cell));
        position = corner * vec3(0.9, height, 0.9) + vec3(cell.x, 0.0, cell.y) * 1.7 - vec3(0.45, 0.0, 0.45);
        albedo = 0.08 + 0.8 * palette(0.45 + 0.14 * height);
    }
    normal = face;
    gl_Position = view < 0 ? project(position) : vec4(from_sun(position, view), 1.0);
}
