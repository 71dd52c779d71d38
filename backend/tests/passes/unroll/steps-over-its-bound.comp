#version 450
// An even counter never equals an odd bound; only the break ends this.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i != 5; i += 2) { // remark: it is not known to end
        if (i > n) break;
        x = x * x + i;
    }
    result[ID] = x;
}
