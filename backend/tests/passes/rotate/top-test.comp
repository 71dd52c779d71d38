#version 450
// A copy of the test guards the first iteration.
// fires: yes
// with: rotate_size=12
// after: simplify,dce
// ir: if ... loop ... IMul ... break ... repeat
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x = x * x + source[i]; // remark: loop test moved to the end
    result[ID] = x;
}
