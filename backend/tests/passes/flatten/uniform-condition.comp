#version 450
// A uniform branch has a limit of its own.
// fires: no
// with: flatten_cost=24 flatten_uniform_cost=0
#include "../prelude.glsl"
void main() {
    uint x = ID;
    if (n < 5) x *= x; else x += 3;
    result[ID] = x;
}
