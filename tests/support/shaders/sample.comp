#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Lights { uint lights[]; };

void main() { lights[gl_GlobalInvocationID.x] += 1; }
