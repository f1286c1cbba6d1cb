#version 450
layout(location = 0) in vec2 position;
layout(push_constant) uniform Constants { uint color; float depth; };

void main() {
    gl_Position = vec4(position, depth, 1);
}
