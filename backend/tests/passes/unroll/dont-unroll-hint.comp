#version 450
// The hint is honoured.
// fires: no
// spirv: DontUnroll
#include "../prelude.glsl"
void main() {
    uint x = ID;
    [[dont_unroll]] for (uint i = 0; i < 3; i++) x = x * x + i; // remark: it has a DontUnroll hint
    result[ID] = x;
}
