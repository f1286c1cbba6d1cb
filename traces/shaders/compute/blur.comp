#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba16f) uniform writeonly image2D target;
// The step between taps, in texels. With a focus, the middle rows stay sharp.
layout(push_constant) uniform Constants { vec2 stride; float focus; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(target);
    if (any(greaterThanEqual(texel, size))) {
        return;
    }
    vec2 uv = (vec2(texel) + 0.5) / vec2(size);
    vec2 step = stride / vec2(size) * mix(1.0, smoothstep(0.2, 0.5, abs(uv.y - 0.5)), focus);
    vec4 sum = vec4(0.0);
    for (int tap = -2; tap <= 2; ++tap) {
        sum += (3 - abs(tap)) * textureLod(source, uv + tap * step, 0.0);
    }
    imageStore(target, texel, sum / 9.0);
}
