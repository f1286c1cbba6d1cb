#version 450
#extension GL_EXT_samplerless_texture_functions : require

layout(binding = 0) buffer Shared { uint words[]; } buffers[2];
layout(binding = 0) uniform texture2D pictures[2];

void main() { buffers[0].words[0] = packUnorm4x8(texelFetch(pictures[1], ivec2(0), 0)); }
