#version 460
#extension GL_EXT_ray_query : require
layout(push_constant) uniform Constants { uvec2 world; };

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, accelerationStructureEXT(world), 0, 0xff, vec3(0), 0.0, vec3(1), 9.0);
    rayQueryProceedEXT(query);
}
