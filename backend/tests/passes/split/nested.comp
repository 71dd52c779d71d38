#version 450
// Constant indices through a struct and an array, and a whole copy.
// fires: yes
// after: promote,simplify,dce
// no ir: Variable
#include "../prelude.glsl"
struct Pair { uint first; uint rest[2]; };
void main() {
    uint x = ID;
    Pair a, b;
    a.first = x; a.rest[0] = n; a.rest[1] = d;
    b = a;
    x = b.first * b.rest[1];
    result[ID] = x;
}
