#version 450
// Nothing else reads memory, so the store waits for the loop's end.
// fires: yes
// after: promote,simplify,dce
// ir: repeat ... Store ... Store
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) other[ID] += i * x; // remark: stored once after it
    result[ID] = x;
}
