#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(push_constant) uniform Push { float value; };
layout(binding = 0) readonly buffer Source { uint source[16]; };
layout(binding = 1) writeonly buffer Target { uint target[16]; };
void main() {
    uint word = gl_LocalInvocationIndex;
    target[word] = source[15 - word] * 3 + uint(value * 256) + word;
}
