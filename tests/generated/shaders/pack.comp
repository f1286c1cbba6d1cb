#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(push_constant) uniform Push { float value; };
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) writeonly buffer Target { uint target[16]; };
void main() {
    uint word = gl_LocalInvocationIndex;
    target[word] = packUnorm4x8(texelFetch(source, ivec2(gl_LocalInvocationID), 0)) + uint(value * 256);
}
