#version 450
layout(binding = 0) readonly buffer Source { uint words[16]; };
layout(location = 0) flat in vec4 tint;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
void main() {
    // Another pixel's word, so that a dependency by region is not enough.
    first = fract(tint + unpackUnorm4x8(words[15 - int(gl_FragCoord.x) - 4 * int(gl_FragCoord.y)]));
    second = first.gbar;
}
