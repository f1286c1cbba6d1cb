#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

const float pixel = 1.0 / 360.0;

float ridge(float x, uint seed) {
    uint cell = uint(x + 100.0) + seed;
    return mix(random(cell), random(cell + 1u), fract(x));
}

// Everything above the horizon, which is at y = 0.
vec3 sky(vec2 p) {
    vec3 light = mix(vec3(0.22, 0.015, 0.11), vec3(0.002, 0.001, 0.015), sqrt(clamp(p.y * 1.9, 0.0, 1.0)));

    vec2 cell = p * 40.0 + 100.0;
    uint star = uint(cell.x) * 977u + uint(cell.y);
    light += step(0.93, random(star)) * 5.0 * p.y * (1.0 - smoothstep(0.0, 0.13, length(fract(cell) - 0.5)));

    float disc = 1.0 - smoothstep(-pixel, pixel, length(p - vec2(0.0, 0.21)) - 0.23);
    float slats = smoothstep(-0.2, 0.2, sin(p.y * 190.0) + p.y * 7.0 - 0.6);
    light = mix(light, mix(vec3(3.2, 0.08, 0.5), vec3(4.0, 1.7, 0.12), smoothstep(0.0, 0.42, p.y)), disc * slats);

    for (uint range = 0u; range < 2u; ++range) {
        float peaks = 0.7 * ridge(p.x * 8.0, range * 50u) + 0.3 * ridge(p.x * 23.0, range * 70u);
        float above = p.y - peaks * (0.26 - 0.11 * range) * smoothstep(0.1, 0.6, abs(p.x));
        light = mix(vec3(0.012, 0.002, 0.03) / (1.0 + 2.0 * range), light, smoothstep(-pixel, pixel, above));
        light += vec3(0.1, 1.2, 2.6) * (0.4 + range) * (1.0 - smoothstep(0.0, 1.3 * pixel, abs(above)));
    }
    return light;
}

void main() {
    vec2 p = vec2((uv.x - 0.5) * 16.0 / 9.0, 0.6 - uv.y);
    float below = max(-p.y, pixel);
    vec2 ground = vec2(p.x * 1.6, 0.7) / below;
    vec2 pixels = abs(fract(ground + 0.5) - 0.5) / (vec2(length(vec2(1.6, ground.x)), ground.y) * pixel / below);
    float line = (1.0 - smoothstep(0.3, 1.3, min(pixels.x, pixels.y))) * smoothstep(0.015, 0.2, below);
    vec3 floor_light = vec3(0.003, 0.0, 0.012) + line * vec3(2.6, 0.15, 2.4) +
                       0.07 * exp(-below * 7.0) * sky(vec2(p.x + 0.01 * sin(ground.y * 25.0), below));
    color = vec4(p.y > 0.0 ? sky(p) : floor_light, 1.0);
}
