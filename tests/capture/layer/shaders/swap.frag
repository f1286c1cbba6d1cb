#version 450

layout(input_attachment_index = 0, binding = 0) uniform subpassInput earlier;
layout(location = 0) out vec4 color;

void main() { color = subpassLoad(earlier).grba; }
