#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"

// Shader model 5.1 has no waves.
void main() { results[index] = subgroupAdd(index); }
