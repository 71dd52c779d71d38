#version 450
// Other invocations may write it between iterations.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) { x = x * x + other[ID]; barrier(); }
    result[ID] = x;
}
