#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D smaller;
layout(binding = 1, rgba16f) uniform image2D target;

// Adds the smaller mip, through a tent filter.
void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(target);
    if (any(greaterThanEqual(texel, size))) {
        return;
    }
    vec3 sum = vec3(0.0);
    for (int corner = 0; corner < 4; ++corner) {
        vec2 uv = (vec2(texel) - 0.5 + 2.0 * vec2(corner & 1, corner >> 1)) / vec2(size);
        sum += textureLod(smaller, uv, 0.0).rgb;
    }
    imageStore(target, texel, vec4(imageLoad(target, texel).rgb + sum / 4.0, 1.0));
}
