#version 450
#extension GL_EXT_nonuniform_qualifier : require

layout(binding = 0) buffer Result { uint index; uint result; };
layout(binding = 1) readonly buffer Material { uint value; } table[];

void main() { result = table[nonuniformEXT(index)].value; }
