#version 450
// With an out parameter and early returns.
// fires: yes
// after: promote,simplify,dce
// no ir: FunctionCall
#include "../prelude.glsl"
uint step(uint a, out uint b) { b = a * a; if (a < 5) return 1; return b + a; }
void main() {
    uint x = ID;
    uint square;
    x = step(x, square) + square;
    result[ID] = x;
}
