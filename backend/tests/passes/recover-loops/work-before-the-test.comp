#version 450
// What the test does not need moves behind it.
// fires: yes
// ir: for ( ... break ... IMul
// no glsl: for (;;)
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    while (true) { // remark: for-loop recovered
        uint square = x * x;
        if (i >= n) break;
        x = square + i;
        i = i + 1;
    }
    result[ID] = x;
}
