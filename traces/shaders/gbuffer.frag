#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 albedo;
layout(location = 0) out vec4 out_albedo;
layout(location = 1) out vec4 out_normal;
layout(location = 2) out vec4 out_position;

// Alpha is coverage. A resolve scales the other channels by it.
void main() {
    out_albedo = vec4(albedo, 1.0);
    out_normal = vec4(normal, 1.0);
    out_position = vec4(position, 1.0);
}
