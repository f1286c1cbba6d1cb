#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 albedo;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Constants { layout(offset = 16) vec4 tint; };

void main() {
    float light = 0.3 + 1.5 * max(dot(normal, sun(0)), 0.0);
    color = vec4(tonemap(mix(albedo, tint.rgb, tint.a) * light), 1.0);
}
