#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint first_above(uint least) {
    for (int buffer_index = 0; buffer_index < 3; ++buffer_index) {
        uint value = inputs[buffer_index].values[index];
        if (value > least) {
            return value + inputs[buffer_index].values.length();
        }
    }
    return 0u;
}

uint third_of(uint value) {
    if (value < 10u) {
        return 0u;
    } else if (value < 40u) {
        return 1u;
    } else {
        return 2u;
    }
}

void main() {
    uint own[4] = {1u, 2u, 3u, 4u};
    own[index % 4u] = first_above(0x80000000u);
    switch (third_of(index)) {
    case 0u: own[1] += 5u;
    case 1u: own[2] += results.length(); break;
    default: own[0] ^= gl_NumWorkGroups.x + gl_WorkGroupSize.x;
    }
    results[index] = own[0] + 3u * own[1] + 5u * own[2] + 7u * own[3];
}
