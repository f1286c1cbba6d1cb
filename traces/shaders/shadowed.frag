#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
layout(binding = 0) uniform sampler2DArrayShadow shadows;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 albedo;
layout(location = 0) out vec4 color;

void main() {
    vec3 light = vec3(2.2, 1.7, 1.2) * sunlight(shadows, position, normal) + 0.2 * sky(normal);
    color = vec4(tonemap(albedo * light), 1.0);
}
