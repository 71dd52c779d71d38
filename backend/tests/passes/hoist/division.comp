#version 450
// Behind the loop's test.
// fires: yes
// ir: if ... UDiv ... loop
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) x = x * x + ID / n; // remark: invariant OpUDiv hoisted
    result[ID] = x;
}
