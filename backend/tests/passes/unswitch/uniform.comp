#version 450
// One loop for each side.
// fires: yes
// with: unswitch_size=100
// after: simplify,dce
// ir: if ... loop ... else ... loop
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < d; i++) // remark: loop copied for each side of a uniform condition
        if (n > 5) x += source[i]; else x *= x;
    result[ID] = x;
}
