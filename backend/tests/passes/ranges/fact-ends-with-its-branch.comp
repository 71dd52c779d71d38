#version 450
// After the if, nothing is known.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID];
    if (k < 10) other[ID] = k;
    x = min(k, 10);
    result[ID] = x;
}
