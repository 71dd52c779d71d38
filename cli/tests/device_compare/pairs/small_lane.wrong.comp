#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Points { vec4 points[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    points[i] = vec4(points[i].xyz * 10000.0, points[i].w * 0.02);
}
