#version 450
// The bindings may be one buffer.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++)
        result[16 + 16 * i + ID] = other[ID]; // remark: the loop may write the same memory
    result[ID] = x;
}
