#version 450
// Moves the sparks of one emitter.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Sparks { vec4 sparks[]; };
layout(push_constant) uniform Step { uint emitter; uint frame; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    vec4 spark = sparks[index];
    if (frame == 0) {
        spark = vec4(fract(vec2(index, emitter * 7 + index) * vec2(0.618, 0.754)), 0, 0);
    }
    for (int part = 0; part < 32; ++part) {
        spark.zw += (vec2(0.5) - spark.xy) * 0.0002;
        spark.xy += spark.zw * 0.03;
    }
    sparks[index] = spark;
}
