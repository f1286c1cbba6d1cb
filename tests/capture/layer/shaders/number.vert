#version 450

layout(location = 0, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 4) out uint number;

void main() {
    number = gl_VertexIndex + 1;
    gl_PointSize = 1;
}
