#version 450
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform sampler2D gradient;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = texture(gradient, vec2(dot(texture(picture, uv).rgb, vec3(0.4)), 0.5));
}
