#version 450
#extension GL_GOOGLE_include_directive : require
#include "../common.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Particles { vec4 particles[]; };
layout(binding = 1) writeonly buffer Arguments { uvec4 arguments; };
// The first frame places the particles on the arms of a galaxy, and each later one turns them.
layout(push_constant) uniform Constants { uint frame; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    vec4 particle;
    if (frame == 0u) {
        float radius = 0.2 + 8.0 * random(index);
        float angle = (index % 3u) * 2.094 + 0.55 * radius + 0.7 * random(index + 9999u);
        particle = vec4(radius * cos(angle), 1.6 + 0.5 * random(index + 77777u), radius * sin(angle), radius);
    } else {
        particle = particles[index];
        float turn = 0.8 / sqrt(particle.w);
        particle.xz *= mat2(cos(turn), sin(turn), -sin(turn), cos(turn));
    }
    particles[index] = particle;
    if (index == 0u) {
        arguments = uvec4(4u, gl_NumWorkGroups.x * 64u, 0u, 0u);
    }
}
