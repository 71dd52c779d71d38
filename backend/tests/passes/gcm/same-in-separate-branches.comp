#version 450
// Before both, it would also run where neither does.
// fires: no
// ir: if ... IMul ... if ... IMul
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID];
    if (k < 30) other[x] = x * k;
    if (k > 60) other[x + 16] = x * k;
    result[ID] = x;
}
