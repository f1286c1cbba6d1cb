#version 450
layout(push_constant) uniform Push { float value; };
layout(location = 0) in vec4 given;
layout(location = 0) flat out vec4 tint;
void main() {
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, value, 1);
    tint = given;
}
