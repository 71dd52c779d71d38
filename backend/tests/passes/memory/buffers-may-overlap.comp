#version 450
// Two bindings may be one buffer.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID;
    other[ID] = x;
    result[ID + 16] = 1;
    x = other[ID];
    result[ID] = x;
}
