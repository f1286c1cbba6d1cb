#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D normals;
layout(binding = 1) uniform sampler2D positions;
layout(binding = 2, rgba16f) uniform writeonly image2D target;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(target);
    if (any(greaterThanEqual(texel, size))) {
        return;
    }
    vec2 uv = (vec2(texel) + 0.5) / vec2(size);
    vec3 position = textureLod(positions, uv, 0.0).xyz;
    vec3 normal = textureLod(normals, uv, 0.0).xyz;
    float hidden = 0.0;
    for (int tap = 1; tap <= 8; ++tap) {
        vec2 offset = vec2(cos(tap * 2.4), sin(tap * 2.4)) * tap / vec2(size);
        vec3 to_other = textureLod(positions, uv + offset, 0.0).xyz - position;
        hidden += max(dot(normal, to_other), 0.0) / (0.1 + dot(to_other, to_other));
    }
    imageStore(target, texel, vec4(exp(-0.4 * hidden)));
}
