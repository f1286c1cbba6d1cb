#version 450
layout(push_constant) uniform Constants { uint color; };
layout(location = 0) out vec4 result;

void main() {
    result = unpackUnorm4x8(color);
}
