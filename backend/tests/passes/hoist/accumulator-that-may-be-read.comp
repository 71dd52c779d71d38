#version 450
// The source may be the same buffer, so each store stays.
// fires: yes
// after: promote,simplify,dce
// ir: loop ... Store ... repeat
#include "../prelude.glsl"
void main() {
    uint x = ID;
    for (uint i = 0; i < n; i++) other[ID] += source[i]; // remark: instead of being read again
    result[ID] = x;
}
