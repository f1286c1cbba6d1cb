#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(binding = 0) buffer Signed { int signed_results[]; };
shared uint sum;

void main() {
    uint value = inputs[1].values[index];
    if (index == 0u) {
        sum = 0u;
    }
    barrier();
    atomicAdd(sum, value);
    atomicXor(results[0], value);
    atomicMax(results[1], value);
    atomicMin(signed_results[2], int(value));
    atomicMax(signed_results[3], int(value));
    atomicCompSwap(results[4], 0u, 7u);
    imageAtomicAdd(image, ivec2(1, 2), value);
    memoryBarrierImage();
    barrier();
    if (index > 4u) {
        results[index] = sum + imageLoad(image, ivec2(1, 2)).x + imageSize(image).y;
    }
}
