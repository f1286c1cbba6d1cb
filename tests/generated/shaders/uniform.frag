#version 450
layout(binding = 0) uniform Source { uvec4 words; };
layout(location = 0) flat in vec4 tint;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
void main() {
    first = fract(tint + unpackUnorm4x8(words.y));
    second = first.gbar;
}
