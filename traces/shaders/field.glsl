// A field of 32 by 32 pillars, in clusters of 4 by 4, that reaches far past what the camera sees.
#include "world.glsl"

const float spacing = 2.0;
const float tallest = 4.0;

struct Survivors {
    uint pillars[16];
};

vec3 cluster_corner(uint cluster) {
    return (vec3(cluster % 8u, 4.0, cluster / 8u) - 4.0) * 4.0 * spacing;
}

vec3 pillar_corner(uint pillar) {
    return cluster_corner(pillar / 16u) + vec3(pillar % 4u, 0.0, pillar / 4u % 4u) * spacing;
}

vec3 pillar_size(uint pillar) {
    float height = random(pillar);
    return vec3(1.6, 0.3 + (tallest - 0.3) * height * height * height, 1.6);
}

// False if all corners of the box lie beyond one side of the view.
bool is_visible(vec3 corner, vec3 size) {
    vec4 most = vec4(-1.0);
    for (uint index = 0u; index < 8u; ++index) {
        vec4 seen = project(corner + size * vec3(index & 1u, index >> 1 & 1u, index >> 2));
        most = max(most, seen.w + vec4(seen.xy, -seen.xy));
    }
    return all(greaterThanEqual(most, vec4(0.0)));
}
