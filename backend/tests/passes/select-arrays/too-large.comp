#version 450
// It has more registers than the target allows.
// fires: no
// with: select_array=2
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint a[3] = uint[](x, n, d);
    x = a[source[ID] % 3];
    result[ID] = x;
}
