#version 450
// A store, a division and a load that may be out of bounds.
// fires: no
// with: flatten_cost=1000 flatten_uniform_cost=1000
#include "../prelude.glsl"
void main() {
    uint x = ID;
    if (x < 5) other[ID] = 1;
    if (n != 0) x /= n;
    if (x < 9) x = source[x];
    result[ID] = x;
}
