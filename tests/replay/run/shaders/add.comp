#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint factor = 1;
layout(push_constant) uniform Constants { uint addend; };
layout(set = 0, binding = 0) readonly buffer Source { uint source[]; };
layout(set = 0, binding = 1) writeonly buffer Target { uint target[]; };

void main() {
    target[gl_WorkGroupID.x] = source[gl_WorkGroupID.x] * factor + addend;
}
