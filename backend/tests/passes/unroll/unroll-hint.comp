#version 450
// The hint lifts both limits.
// fires: yes
// with: unroll_size=0 unroll_trips=2
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    [[unroll]] for (uint i = 0; i < 3; i++) x = x * x + i; // remark: unrolled, as its hint asks
    result[ID] = x;
}
