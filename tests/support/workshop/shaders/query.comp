#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT world;
layout(binding = 1) writeonly buffer Result { float distances[]; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, world, 0, 0xff, vec3(x + 0.5, 0.5, 0.0), 0.0, vec3(0, 0, 1), 99.0);
    float found = -1.0;
    while (rayQueryProceedEXT(query)) {
        found = -rayQueryGetIntersectionObjectRayOriginEXT(query, false).z;
    }
    distances[x] = found;
}
