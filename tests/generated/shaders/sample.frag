#version 450
layout(binding = 0) uniform sampler2D source;
layout(location = 0) flat in vec4 tint;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
void main() {
    // Another pixel, so that a dependency by region is not enough.
    first = fract(tint + texelFetch(source, 3 - ivec2(gl_FragCoord.xy), 0));
    second = first.gbar;
}
