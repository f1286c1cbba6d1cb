#version 450
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) writeonly buffer Result { vec4 result; };

void main() { result = textureLod(source, vec2(0.5), 0.0); }
