#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint value = inputs[2].values[index];
    int whole = int(value);
    float real = uintBitsToFloat(value | (index & 1u) * 0x7f800000u);
    uint parts[] = {
        bitfieldReverse(value), bitCount(value), findMSB(value), findMSB(whole), findLSB(value),
        bitfieldExtract(value, 3, 9), bitfieldExtract(whole, 5, 7), bitfieldInsert(value, 5u, 4, 6),
        uint(isnan(real)), uint(isinf(real)), whole / 7, whole >> 3, abs(whole), sign(whole),
        packUnorm4x8(unpackUnorm4x8(value).wzyx), packHalf2x16(unpackHalf2x16(value & 0x3fff3fffu).yx),
        uint(mod(float(index), 5.0)), uint(roundEven(float(index) * 0.5)), abs(whole) % 11
    };
    results[index] = parts[index % parts.length()];
}
