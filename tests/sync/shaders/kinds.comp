#version 450
// One binding for each way to touch a resource.

layout(binding = 0) uniform Settings { float scale; };
layout(binding = 1) buffer OnlyRead { float only_read[]; };
layout(binding = 2) buffer OnlyWritten { float only_written[]; };
layout(binding = 3) buffer Counter { uint counter; };
layout(binding = 4) buffer Mixed { uint mixed; };
layout(binding = 5) buffer Measured { float measured[]; };
layout(binding = 6) buffer Unused { float unused; };
layout(binding = 7) buffer WholePart { float whole_part; };

layout(set = 1, binding = 0) uniform texture2D picture;
layout(set = 1, binding = 1) uniform sampler filtering;
layout(set = 1, binding = 2) uniform sampler2D passed_on;
layout(set = 1, binding = 3, rgba8) uniform image2D target;
layout(set = 1, binding = 4, r32ui) uniform uimage2D histogram;
layout(set = 1, binding = 5, rgba8) uniform image2D sized;
layout(set = 1, binding = 6) uniform samplerBuffer texels;

vec4 fetch(sampler2D source) { return texelFetch(source, ivec2(0), 0); }
vec4 fetch_twice(sampler2D source) { return 2.0 * fetch(source); }

void main() {
    only_written[0] = modf(scale * only_read[measured.length() - 1], whole_part);
    atomicAdd(counter, 1);
    atomicMax(mixed, mixed + 1);
    vec4 color = textureLod(sampler2D(picture, filtering), vec2(0), 0) + fetch_twice(passed_on);
    imageStore(target, imageSize(sized), color + texelFetch(texels, 0));
    imageAtomicAdd(histogram, ivec2(0), 1);
}
