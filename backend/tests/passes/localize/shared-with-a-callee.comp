#version 450
// A function that stays uses it too.
// fires: no
// before:
#include "../prelude.glsl"
uint state = 3;
void advance() { state = state * state + ID; }
void main() {
    uint x = ID;
    advance();
    x = state;
    result[ID] = x;
}
