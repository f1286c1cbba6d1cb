#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"
layout(binding = 0) uniform sampler2D depths;
layout(location = 0) in vec3 position;
layout(location = 0) out vec4 color;

// The depth test hides the water behind pillars. The same depths say how much of it is in the way.
void main() {
    float behind = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
    float thickness = min(view_depth(behind) - view_depth(gl_FragCoord.z), 1.5);
    float foam = 1.0 - smoothstep(0.0, 0.25, thickness);
    float ripple = 0.03 * sin(5.0 * position.x + 2.0 * sin(3.0 * position.z));
    color = vec4(mix(vec3(0.03, 0.22, 0.42) + ripple, vec3(0.9), foam), max(foam, min(0.75 * thickness, 0.85)));
}
