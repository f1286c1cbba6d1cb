#version 450

layout(binding = 0) buffer Result { uint color; };
layout(binding = 1) uniform sampler2D video;

void main() { color = packUnorm4x8(textureLod(video, vec2(0.5), 0)); }
