// The camera, the sun and the sky of the scenes that show a field of pillars.
#include "common.glsl"

const vec3 eye = vec3(10.0, 7.0, -13.0);
const vec2 lens = vec2(1.3, -1.3 * 16.0 / 9.0);
const float near = 1.0;
const float far = 80.0;

mat3 facing(vec3 forward) {
    vec3 right = normalize(cross(vec3(0.0, 1.0, 0.0), forward));
    return mat3(right, cross(forward, right), forward);
}

mat3 camera() { return facing(normalize(vec3(0.0, 0.5, 0.0) - eye)); }

vec4 project(vec3 position) {
    vec3 view = (position - eye) * camera();
    return vec4(view.xy * lens, (view.z - near) * far / (far - near), view.z);
}

float view_depth(float depth) { return near * far / (far - depth * (far - near)); }

vec3 ray(vec2 uv) { return normalize(camera() * vec3((uv * 2.0 - 1.0) / lens, 1.0)); }

// Each sample of the sun lies a little to the side, which makes shadows soft.
vec3 sun(int index) { return normalize(vec3(-0.6 + 0.02 * (index & 1), 0.55, -0.4 + 0.02 * (index >> 1))); }

vec3 from_sun(vec3 position, int index) {
    return position * facing(-sun(index)) * vec3(1.0 / 13.0, 1.0 / 13.0, 1.0 / 40.0) + vec3(0.0, 0.0, 0.5);
}

vec3 sky(vec3 direction) {
    vec3 light = mix(vec3(1.1, 0.55, 0.3), vec3(0.05, 0.18, 0.6), sqrt(abs(direction.y)));
    return light + vec3(9.0, 6.0, 3.0) * pow(max(dot(direction, sun(0)), 0.0), 90.0);
}

float sunlight(sampler2DArrayShadow maps, vec3 position, vec3 normal) {
    int count = textureSize(maps, 0).z;
    float lit = 0.0;
    for (int index = 0; index < count; ++index) {
        vec3 seen = from_sun(position + 0.08 * normal, index);
        lit += texture(maps, vec4(seen.xy * 0.5 + 0.5, index, seen.z - 0.001));
    }
    return lit / count * max(dot(normal, sun(0)), 0.0);
}
