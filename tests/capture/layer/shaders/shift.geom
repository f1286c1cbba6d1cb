#version 450

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(binding = 0) readonly buffer Shift { float shift; };

void main() {
    for (int i = 0; i < 3; ++i) {
        gl_Position = gl_in[i].gl_Position + vec4(shift, 0, 0, 0);
        EmitVertex();
    }
}
