#version 450
layout(binding = 0) writeonly buffer Target { uint words[16]; };
layout(push_constant) uniform Push { float value; };
layout(location = 0) flat in vec4 tint;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
void main() {
    // Each value scatters in its own way, so that a dependency by region is not enough.
    int word = int(gl_FragCoord.x) + 4 * int(gl_FragCoord.y) + int(value * 256);
    words[word % 16] = packUnorm4x8(tint) + word;
    first = tint;
    second = first.gbar;
}
