#version 450
// So does one that a given spec constant bounds, through an operation on it.
// with: spec0=2
// no spirv: OpLoopMerge
#include "../prelude.glsl"
layout(constant_id = 0) const uint HALF = 2;
const uint COUNT = 2 * HALF;
void main() {
    uint x = ID;
    uint a[COUNT];
    for (uint i = 0; i < COUNT; i++) a[i] = x += source[i]; // remark: loop of 4 iterations unrolled
    x = a[0] * a[COUNT - 1];
    result[ID] = x;
}
