#version 450
#extension GL_EXT_buffer_reference : require

layout(buffer_reference) buffer Node { uint value; };
layout(push_constant) uniform Root { Node root; };

void main() { root.value = 1; }
