#extension GL_EXT_ray_tracing : require
#include "world.glsl"

struct Hit {
    vec3 normal;
    vec3 albedo;
    // Below 0 if the ray hit nothing.
    float distance;
};
