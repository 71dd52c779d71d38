#version 450
// It becomes a second counter.
// fires: yes
// with: reduce_strength=1
// after: simplify,dce
// no ir: loop ... IMul
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint stride = ID;
    for (uint i = 3; i < n; i += 2) x ^= source[(i + 1) * stride]; // remark: turned into addition
    result[ID] = x;
}
