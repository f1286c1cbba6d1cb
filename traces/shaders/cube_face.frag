#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
layout(push_constant) uniform Constants { int face; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec2 p = uv * 2.0 - 1.0;
    vec3 directions[6] = {vec3(1, -p.y, -p.x), vec3(-1, -p.y, p.x), vec3(p.x, 1, p.y),
                          vec3(p.x, -1, -p.y), vec3(p.x, -p.y, 1),  vec3(-p.x, -p.y, -1)};
    vec3 direction = normalize(directions[face]);
    vec2 ground = 3.0 * direction.xz / min(direction.y, -0.01);
    float tile = smoothstep(-0.1, 0.1, sin(ground.x) * sin(ground.y));
    float clear = smoothstep(0.05, 0.5, -direction.y);
    color = vec4(mix(sky(direction), mix(vec3(0.02, 0.03, 0.06), vec3(0.5), tile), clear), 1.0);
}
