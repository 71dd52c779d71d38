#version 450
// The load becomes a result of the if.
// fires: yes
// after: dce
// no ir: if ... Load
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = other[ID];
    if (k < 50) other[ID] = k * k;
    x = other[ID];
    result[ID] = x;
}
