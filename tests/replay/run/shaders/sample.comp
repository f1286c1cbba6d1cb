#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) writeonly buffer Target { uint target[]; };
layout(set = 0, binding = 2) uniform usamplerBuffer texels;
layout(set = 0, binding = 3) uniform Block { uint inline_value; };

void main() {
    target[0] = packUnorm4x8(textureLod(picture, vec2(0.5), 0));
    target[1] = texelFetch(texels, 1).r;
    target[2] = inline_value;
}
