#version 450
// The loop that it bounds unrolls.
// with: d=7
// no spirv: OpLoopMerge
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < d; i++) x = x * x + i; // remark: loop of 7 iterations unrolled
    result[ID] = x;
}
