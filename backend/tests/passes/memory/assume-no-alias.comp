#version 450
// The same under the promise that they are not.
// fires: yes
// with: no-alias
#include "../prelude.glsl"
void main() {
    uint x = ID;
    other[ID] = x;
    result[ID + 16] = 1;
    x = other[ID];
    result[ID] = x;
}
