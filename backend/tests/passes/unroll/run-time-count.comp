#version 450
// The bound is a push constant.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x = x * x + i; // remark: not unrolled fully: it is not known to end
    result[ID] = x;
}
