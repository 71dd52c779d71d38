#version 450
// The branch may be what keeps the divisor from zero.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < d; i++)
        if (i < n) x = x * x + ID / n; // remark: it might not run
    result[ID] = x;
}
