#version 460

// Draw N covers texel N of a 2x2 target with one point.
void main() {
    gl_Position = vec4(gl_DrawID % 2 - 0.5, gl_DrawID / 2 - 0.5, 0, 1);
    gl_PointSize = 1;
}
