#version 450
layout(binding = 0, input_attachment_index = 0) uniform subpassInput source;
layout(location = 0) flat in vec4 tint;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
void main() {
    first = fract(tint + subpassLoad(source));
    second = first.gbar;
}
