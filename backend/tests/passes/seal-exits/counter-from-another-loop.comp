#version 450
// The first loop ends for all lanes together, so the second does too.
// fires: no
#include "../prelude.glsl"
void main() {
    uint x = ID, i = 0;
    while (i < n) i += d;
    do x = source[ID + i]; while (++i < 20);
    result[ID] = x;
}
