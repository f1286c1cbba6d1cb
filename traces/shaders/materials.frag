#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_nonuniform_qualifier : require
#include "world.glsl"
layout(binding = 0) uniform sampler2D materials[];
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;

// Every hundredth element of the table is bound: that of the ground, and seven for the pillars.
void main() {
    uvec2 cell = uvec2(position.xz / 1.7 + 5.5);
    bool ground = position.y < 0.01 && (normal.y > 0.5 || position.y < 0.0);
    uint material = ground ? 0u : 1u + hash(cell.x + 16u * cell.y) % 7u;
    vec2 uv = abs(normal.y) > 0.5 ? position.xz : vec2(position.x + position.z, position.y);
    vec3 albedo = textureLod(materials[nonuniformEXT(material * 100u)], 0.4 * uv, 0.0).rgb;
    vec3 light = vec3(1.6, 1.3, 1.0) * max(dot(normal, sun(0)), 0.0) + 0.3 * sky(normal);
    color = vec4(tonemap(albedo * albedo * light), 1.0);
}
