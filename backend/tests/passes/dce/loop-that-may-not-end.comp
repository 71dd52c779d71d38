#version 450
// Nothing proves that it does.
// fires: no
// ir: loop
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i != n * 2; i += 2) {}
    result[ID] = x;
}
