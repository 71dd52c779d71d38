#version 450
// Two loops could part the invocations that meet at it.
// fires: no
// with: partial_factor=4 predicated_factor=4
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) { x *= x; barrier(); }
    result[ID] = x;
}
