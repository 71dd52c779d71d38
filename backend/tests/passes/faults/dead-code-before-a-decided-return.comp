#version 450
// What only the code after the return uses goes too.
// no ir: IMul
#include "../prelude.glsl"
void main() {
    uint square = source[ID] * source[ID], choice = 3;
    result[ID] = ID;
    switch (choice) {
    case 3: return;
    case 0: break;
    }
    other[ID] = square;
}
