#version 450
// Arrays of descriptors, and code that specialization turns off.

layout(constant_id = 0) const int chosen = 1;
layout(constant_id = 1) const int mode = 0;

layout(binding = 0) buffer Fixed { uint value; } fixed_buffers[8];
layout(binding = 1) uniform usampler2D textures[4];
layout(binding = 2) buffer Optional { uint optional; };
layout(binding = 3) buffer Switched { uint switched; };

void log_value() { optional = 1; }

void main() {
    uint index = fixed_buffers[0].value;
    fixed_buffers[chosen + 2].value = texelFetch(textures[index], ivec2(0), 0).x;
    if (mode == 1) {
        log_value();
    }
    switch (mode) {
    case 2: switched = 1; break;
    default: break;
    }
}
