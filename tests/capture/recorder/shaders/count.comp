#version 450
layout(binding = 0) buffer Counter { uint counter; };

void main() { counter += 1u; }
