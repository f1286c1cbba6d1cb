#version 460
#extension GL_GOOGLE_include_directive : require
#include "links.glsl"
layout(local_size_x = 64) in;
layout(push_constant) uniform Constants {
    Values source;
    Values target;
};

void main() { advance(source, target); }
