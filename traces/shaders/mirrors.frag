#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
layout(binding = 0) uniform samplerCube surroundings;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// Three balls, each rougher than the last.
void main() {
    vec2 p = (uv - 0.5) * vec2(16.0 / 9.0, -1.0);
    vec3 direction = normalize(vec3(p, 0.8));
    float ball = clamp(round(p.x / 0.56), -1.0, 1.0);
    vec2 across = (p - vec2(ball * 0.56, 0.0)) / 0.25;
    vec3 normal = vec3(across, -sqrt(max(1.0 - dot(across, across), 0.0)));
    vec3 mirrored = textureLod(surroundings, reflect(direction, normal), 2.2 * (ball + 1.0)).rgb;
    vec3 behind = textureLod(surroundings, direction, 1.0).rgb;
    color = vec4(tonemap(mix(0.8 * mirrored, behind, smoothstep(0.985, 1.0, length(across)))), 1.0);
}
