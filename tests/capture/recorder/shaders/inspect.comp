#version 450
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1) writeonly buffer Result { vec4 result; };

void main() { result = imageLoad(source, ivec2(0)); }
