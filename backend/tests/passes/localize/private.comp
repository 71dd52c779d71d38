#version 450
// It then becomes a value.
// fires: yes
// before: inline
// after: promote,simplify,dce
// no spirv: %state
#include "../prelude.glsl"
uint state = 3;
void advance() { state = state * state + ID; }
void main() {
    uint x = ID;
    advance();
    x = state;
    result[ID] = x;
}
