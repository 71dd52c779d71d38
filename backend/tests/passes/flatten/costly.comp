#version 450
// The arm is worth skipping.
// fires: no
// with: flatten_cost=4
#include "../prelude.glsl"
void main() {
    uint x = ID;
    if (source[ID] < 50) x = uint(exp(sqrt(float(x))));
    result[ID] = x;
}
