#version 450
// Lights one layer of the glow from the sparks of one emitter.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Sparks { vec4 sparks[]; };
layout(binding = 1, rgba8) writeonly uniform image2D glow;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec2 here = vec2(texel) / vec2(imageSize(glow));
    float light = 0;
    for (int index = 0; index < 64; ++index) {
        light += max(0.0, 0.05 - distance(here, sparks[index].xy));
    }
    imageStore(glow, texel, vec4(light * 4, light * 2, light, 1));
}
