#version 450
// Run always, it could race with another invocation's store.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++)
        if (i != ID) x = x * x + other[ID]; // remark: it might not run
    result[ID] = x;
}
