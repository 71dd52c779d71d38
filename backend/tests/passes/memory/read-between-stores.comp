#version 450
// The other binding may read the first store.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    other[ID] = 1;
    x += result[ID];
    other[ID] = x;
    result[ID] = x;
}
