#version 450
// It might not run, and nothing writes its buffer.
// fires: yes
// ir: ArrayLength ... loop
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++)
        if (i != ID) x = x * x + source[ID]; // remark: behind a check of the buffer's length
    result[ID] = x;
}
