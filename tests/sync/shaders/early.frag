#version 450

layout(early_fragment_tests) in;
layout(input_attachment_index = 0, binding = 0) uniform subpassInput previous;
layout(location = 0) out vec4 color;

void main() { color = subpassLoad(previous); }
