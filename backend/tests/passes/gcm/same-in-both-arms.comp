#version 450
// Value numbering across branches leaves one multiplication.
// fires: yes
// before: promote,simplify,dce,simplify
// ir: IMul ... if
// no ir: IMul ... IMul
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID];
    if (k < 50) other[ID] = x * k; else x = x * k + 1;
    result[ID] = x;
}
