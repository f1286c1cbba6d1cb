#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) readonly buffer Table { uint value; } table[];
layout(binding = 1) buffer Result { uint result; };
layout(push_constant) uniform Constants { uint pushed; };
// Where the index comes from. 0: the push constant. 1: the buffer. Else: this number itself.
layout(constant_id = 0) const uint source = 0u;

void main() {
    if (source == 0u) {
        result += table[2u * pushed + 1u].value;
    } else if (source == 1u) {
        result += table[result].value;
    } else {
        result += table[source].value;
    }
}
