#version 460
#extension GL_GOOGLE_include_directive : require
#include "sunlight.glsl"
layout(location = 0) rayPayloadInEXT Hit hit;
layout(shaderRecordEXT) buffer Material {
    float grey;
    float colorful;
};

// The cube has two triangles for each side of each axis.
void main() {
    int face = gl_PrimitiveID / 2;
    hit.normal = vec3(0.0);
    hit.normal[face / 2] = face % 2 == 0 ? -1.0 : 1.0;
    hit.albedo = grey + colorful * palette(0.45 + 0.14 * gl_ObjectToWorldEXT[1].y);
    hit.distance = gl_HitTEXT;
}
