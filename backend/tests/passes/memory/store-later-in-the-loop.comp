#version 450
// It comes before the load of the next iteration.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    other[ID] = 1;
    for (uint i = 0; i < n; i++) { x += other[ID]; other[ID] = x; }
    result[ID] = x;
}
