#version 450
// Barriers in a row are slow on SwiftShader.
// fires: no
#include "../prelude.glsl"
shared uint cells[64];
void main() {
    uint x = source[ID];
    for (uint i = 0; i < 3; i++) { // remark: it has a barrier
        cells[ID] = x;
        barrier();
        x += cells[ID ^ 1];
        barrier();
    }
    result[ID] = x;
}
