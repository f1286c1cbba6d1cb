#version 450

layout(constant_id = 7) const uint specialized = 0;
layout(binding = 0) uniform Inline { uint inlined; };
layout(binding = 1) uniform usamplerBuffer texels;
layout(binding = 2) writeonly buffer Result { uint result; };
layout(push_constant) uniform Pushed { uint pushed; };

void main() { result = specialized + inlined + texelFetch(texels, 1).r + pushed; }
