// The row pitch is cols or rows.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Push { uint rows; uint cols; };
layout(binding = 0) readonly buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
void main() {
    uint c = gl_GlobalInvocationID.x, r = gl_GlobalInvocationID.y;
    if (r >= rows || c >= cols) return;
    dst[r * cols + c] = 2.0 * src[r * cols + c];
}
