#version 450
// It has two calls, and is over the target's size.
// fires: no
// with: inline_size=2
#include "../prelude.glsl"
uint mixed(uint a) { return (a * a + 3) ^ (a >> 2); } // remark: function mixed not inlined
void main() {
    uint x = ID;
    x = mixed(x) + mixed(n);
    result[ID] = x;
}
