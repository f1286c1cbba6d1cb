#version 450
layout(binding = 2) uniform sampler2DArray glow;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(0);
    for (int layer = 0; layer < textureSize(glow, 0).z; ++layer) {
        color += texture(glow, vec3(place, layer));
    }
}
