#version 450
// The workgroup size is given by id, and a constant is taken apart: both stand outside functions.
// with: trim-capabilities env=vulkan1.3
// module: OpExecutionModeId ... OpSpecConstantOp
// no module: Float64
// no device: it only checks what is declared
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint a = 3;
const uvec2 pair = uvec2(a, 4).yx;
layout(binding = 0) buffer Result { uint result[]; };
void main() {
    double unused = double(result[1]) * 2.0;
    result[0] = pair.x + result[pair.y];
}
