#version 450
// A loop around it would get too many if/else statements.
// fires: no
// with: loop_diamonds=2
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint j = 0; j < n; j++)
        for (uint i = 0; i < 4; i++) { // remark: too many if/else statements
            if (x > i + j) other[ID] = x; else x = source[i];
        }
    result[ID] = x;
}
