#version 450
// Outside a loop, where the target asks for it.
// fires: yes
// with: divide_uniform=1
// after: simplify,dce
#include "../prelude.glsl"
void main() {
    uint x = ID;
    x = source[ID] / d; // remark: division by a uniform value
    result[ID] = x;
}
