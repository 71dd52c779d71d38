#version 450
// Every member is used, or none.
// fires: no
#include "../prelude.glsl"
void main() {
    result[ID] = n + d;
}
