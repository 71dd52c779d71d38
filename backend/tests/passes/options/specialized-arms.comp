#version 450
// Arms that a given spec constant switches off are gone, with what only they call and what a return makes unreachable.
// with: spec0=true
// no spirv: OpBitReverse
// no spirv: OpBitCount
// no spirv: OpFunctionCall
// spirv: OpLoopMerge
#include "../prelude.glsl"
layout(constant_id = 0) const bool ON = true;
const bool OFF = !ON;
uint never(uint x) { return bitfieldReverse(x); }
uint early(uint x) {
    if (ON) return x + 3;
    return uint(bitCount(x));
}
void main() {
    uint x = source[ID];
    if (OFF) x = never(x); else x *= 5;
    for (uint i = 0; i < n; i++) {
        if (OFF) break;
        x += early(source[i]);
        if (ON && x > 300) continue;
        if (ON) { x ^= i; continue; }
        x = never(x);
    }
    result[ID] = x;
    if (ON) return;
    other[ID] = never(x);
}
