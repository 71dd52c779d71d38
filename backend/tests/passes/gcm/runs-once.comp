#version 450
// Nothing is gained outside a loop that runs once.
// fires: no
// ir: loop ... IMul
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID];
    for (uint i = 0; i < 1; i++) x += (k * k) ^ i;
    result[ID] = x;
}
