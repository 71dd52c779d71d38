#version 450
// The value would be live all round the loop.
// fires: no
// with: registers=1
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x = x * x + other[ID]; // remark: no register to spare
    result[ID] = x;
}
