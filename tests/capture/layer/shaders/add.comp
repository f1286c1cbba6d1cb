#version 450

layout(binding = 0) buffer Shared { uint words[]; };
layout(push_constant) uniform Pushed { uint index; };

void main() { words[0] += words[index]; }
