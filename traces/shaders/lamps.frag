#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(binding = 0) uniform sampler2D albedos;
layout(binding = 1) uniform sampler2D normals;
layout(binding = 2) uniform sampler2D positions;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec4 covered = texture(positions, uv);
    vec3 position = covered.xyz / max(covered.a, 0.01);
    vec3 normal = texture(normals, uv).xyz;
    vec3 light = vec3(0.015);
    for (uint lamp = 0u; lamp < 16u; ++lamp) {
        vec2 cell = vec2(lamp % 4u, lamp / 4u) * 3.4 - 4.25;
        vec3 to_lamp = vec3(cell.x, 0.7 + random(lamp), cell.y) - position;
        float falloff = 1.0 / (0.3 + dot(to_lamp, to_lamp));
        light += 2.5 * palette(lamp * 0.382) * max(dot(normal, normalize(to_lamp)), 0.0) * falloff;
    }
    color = vec4(texture(albedos, uv).rgb * light, 1.0);
}
