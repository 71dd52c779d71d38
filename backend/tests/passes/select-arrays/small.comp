#version 450
// The array then becomes values.
// fires: yes
// with: select_array=3
// after: split,promote,simplify,dce
// no ir: Variable
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint a[3] = uint[](x, n, d);
    a[x % 3] = 50;
    x = a[source[ID] % 3];
    result[ID] = x;
}
