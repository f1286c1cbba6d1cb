#version 460
#extension GL_EXT_ray_tracing : require

layout(location = 0) rayPayloadInEXT uint result;
layout(shaderRecordEXT) buffer Record { uint value; };

void main() { result = value; }
