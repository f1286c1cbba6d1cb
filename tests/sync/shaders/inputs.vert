#version 450

layout(location = 0) in vec3 position;
layout(location = 2) in mat3 rotation;
layout(location = 8) in dvec4 wide;
layout(location = 12) in float weights[2];
layout(location = 20) out float shade;

void main() {
    gl_Position = vec4(rotation * position, gl_VertexIndex);
    shade = float(wide.w) + weights[1];
}
