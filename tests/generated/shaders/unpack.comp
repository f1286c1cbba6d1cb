#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(push_constant) uniform Push { float value; };
layout(binding = 0) readonly buffer Source { uint source[16]; };
layout(binding = 1, rgba8) writeonly uniform image2D target;
void main() {
    uint word = gl_LocalInvocationIndex;
    imageStore(target, ivec2(gl_LocalInvocationID), fract(unpackUnorm4x8(source[word]) + value));
}
