#version 450
// It runs even where the loop is left at once, so the store after the loop has no guard.
// fires: yes
// after: promote,simplify,dce
// no ir: repeat ... if
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; ; i++) {
        other[ID] = x + i;
        if (i >= n) break;
        other[ID] += 5;
    }
    result[ID] = x;
}
