#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// Results are rounded coarsely, since each API has a precision of its own.
void main() {
    vec4 v = unpackUnorm4x8(inputs[0].values[index]) * 0.9 + 0.05;
    vec3 unit = normalize(v.xyz);
    mat3 matrix = mat3(2.0) + outerProduct(v.xyz, v.wzy);
    int exponent;
    float whole;
    float parts[] = {
        tan(v.x), asin(v.x), acos(v.y), atan(v.x), atan(v.x - 0.5, v.y - 0.5), sinh(v.x), cosh(v.x),
        tanh(v.x), exp2(v.x), log2(v.x), log(v.y), inversesqrt(v.x), radians(90.0 * v.x),
        degrees(v.x) / 60.0, sign(v.x - 0.5), trunc(9.0 * v.x - 4.0), fract(-v.x), mod(-v.x, v.y),
        frexp(v.x, exponent), exponent, ldexp(v.x, 2), modf(5.0 * v.x, whole), whole,
        fma(v.x, v.y, v.z), distance(v.xy, v.zw), reflect(v.wzy, unit).x, refract(unit, unit.zxy, 0.5).y,
        faceforward(v.xyz, v.wzy - 0.5, unit).z, determinant(matrix), inverse(matrix)[1].z,
        (transpose(matrix) * v.xyz).y, matrixCompMult(matrix, matrix)[2].x,
        mix(v.xy, v.zw, lessThan(v.xy, v.wz)).y, unpackSnorm2x16(packSnorm2x16(v.xy - 0.5)).y
    };
    results[index] = uint(int(round(parts[index % parts.length()] * 64.0)));
}
