#version 450
// Lanes leave at different times with what they read last.
// like: like/value-from-a-read.comp
// fires: yes
// ir: loop ... break ... Load ... break
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = ID;
    do x = source[i++]; while (x > 30);
    result[ID] = x;
}
