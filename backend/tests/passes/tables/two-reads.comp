#version 450
// Both reads use one table, which is filled once.
// fires: yes
// after: promote,simplify,dce
// no ir: Variable ... Variable
#include "../prelude.glsl"
const uint PRIMES[4] = uint[](2, 3, 5, 7);
void main() {
    uint x = ID;
    x = PRIMES[x & 3] * PRIMES[n & 3];
    result[ID] = x;
}
