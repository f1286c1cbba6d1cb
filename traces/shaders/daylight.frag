#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
layout(binding = 0) uniform sampler2D albedos;
layout(binding = 1) uniform sampler2D normals;
layout(binding = 2) uniform sampler2D positions;
layout(binding = 3) uniform sampler2DArrayShadow shadows;
layout(binding = 4) uniform sampler2D occlusion;
layout(binding = 5) uniform samplerCube surroundings;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec4 albedo = texture(albedos, uv);
    vec3 normal = texture(normals, uv).xyz;
    vec3 light = vec3(1.1, 0.7, 0.4) * sunlight(shadows, texture(positions, uv).xyz, normal) +
                 0.15 * texture(occlusion, uv).r * textureLod(surroundings, normal + 0.01, 0.0).rgb;
    vec3 behind = 0.12 * textureLod(surroundings, ray(uv), 0.0).rgb;
    color = vec4(mix(behind, albedo.rgb * light, albedo.a), 1.0);
}
