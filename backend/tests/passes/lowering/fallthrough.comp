#version 450
// Cases fall into the next, also through the default, with a break and a continue inside.
// passes: promote,simplify,dce
// spirv: OpSwitch
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) {
        switch ((x + i) & 7) {
            case 0: x += 5;
            case 1: x *= 3; if (x > 40) break;
            default: x ^= 9;
            case 4: if (x < 20) continue; x += i; break;
            case 5: x = 1;
        }
        x++;
    }
    result[ID] = x;
}
