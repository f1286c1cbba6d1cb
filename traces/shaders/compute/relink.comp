#version 460
#extension GL_GOOGLE_include_directive : require
#include "links.glsl"
layout(local_size_x = 1) in;
layout(push_constant) uniform Constants {
    Link last;
    Link next;
    Values target;
};

// Makes a link that goes on where the last one ends.
void main() {
    next.source = last.target;
    next.target = target;
}
