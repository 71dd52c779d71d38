#version 450
// Nothing reads the first store.
// fires: yes
#include "../prelude.glsl"
void main() {
    uint x = ID;
    other[ID] = 1;
    other[ID] = x;
    result[ID] = x;
}
