#version 450
// Arithmetic, a loop that ends, and stores to a local that nothing reads.
// fires: yes
// no ir: loop
// no ir: Variable
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint unread[4], sum = 0;
    for (uint i = 0; i < n; i++) { sum += source[i]; unread[i & 3] = sum; }
    result[ID] = x;
}
