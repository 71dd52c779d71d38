#version 450
// The first test fails.
// fires: yes
// after: simplify,dce
// no ir: IMul
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 5; i < 3; i++) x *= x;
    result[ID] = x;
}
