#version 450
// A decided if and a decided switch.
// fires: yes
// after: dce
// no ir: if
// no ir: switch
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint mode = 2;
    if (mode > 5) other[ID] = 1;
    switch (mode) { case 1: x += 10; case 2: x *= x; case 3: x += 30; break; default: x = 0; }
    result[ID] = x;
}
