#version 450
// A function that stays writes it.
// fires: no
// before: promote
// ir: Variable
#include "../prelude.glsl"
void fill(out uint a) { a = ID; }
void main() {
    uint x;
    fill(x);
    result[ID] = x;
}
