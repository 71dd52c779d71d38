#version 450
// Four words become one vector.
// fires: yes
// with: vector_loads=1
// after: simplify,dce
// ir: u32x4 = Load
#include "../prelude.glsl"
void main() {
    uint x = ID;
    x = source[4 * x] + source[4 * x + 1] * source[4 * x + 2] + source[4 * x + 3];
    result[ID] = x;
}
