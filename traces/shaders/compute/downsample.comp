#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba16f) uniform writeonly image2D target;
layout(push_constant) uniform Constants { float threshold; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(target);
    if (any(greaterThanEqual(texel, size))) {
        return;
    }
    vec3 sum = vec3(0.0);
    for (int corner = 0; corner < 4; ++corner) {
        vec2 uv = (vec2(texel) + vec2(corner & 1, corner >> 1)) / vec2(size);
        sum += max(textureLod(source, uv, 0.0).rgb - threshold, 0.0);
    }
    imageStore(target, texel, vec4(sum / 4.0, 1.0));
}
