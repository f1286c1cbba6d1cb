#version 450
layout(binding = 0) readonly buffer Source { uint source; };
layout(binding = 1) writeonly buffer Result { uint result; };

void main() { result = source; }
