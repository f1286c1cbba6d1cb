#version 460
#extension GL_GOOGLE_include_directive : require
#include "sunlight.glsl"
layout(location = 0) rayPayloadInEXT Hit hit;

void main() { hit.distance = -1.0; }
