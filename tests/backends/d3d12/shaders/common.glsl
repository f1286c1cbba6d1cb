// The bindings that end_to_end.py gives to each of these shaders. Each of the 64 invocations stores
// a result of its own.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint scale = 1u;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) readonly buffer Inputs { uint values[]; } inputs[3];
layout(binding = 3, r32ui) uniform uimage2D image;

#define index gl_LocalInvocationIndex
