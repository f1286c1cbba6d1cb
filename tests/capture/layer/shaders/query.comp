#version 460
#extension GL_EXT_ray_query : require

layout(local_size_x = 4) in;
layout(binding = 0) writeonly buffer Result { uint results[]; };
layout(binding = 1) uniform accelerationStructureEXT world;

void main() {
    const uint ray = gl_LocalInvocationIndex;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, world, 0, 1, vec3(ray, 0, -1), 0, vec3(0, 0, 1), 2);
    while (rayQueryProceedEXT(query)) {
    }
    results[ray] = rayQueryGetIntersectionTypeEXT(query, true) != 0 ? 7 : 1;
}
