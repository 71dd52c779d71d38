#version 450
// The store runs once more than the rest.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    while (true) { // remark: it does not start with its exit test
        other[ID] = i;
        if (i >= n) break;
        i = i + 1;
    }
    result[ID] = x;
}
