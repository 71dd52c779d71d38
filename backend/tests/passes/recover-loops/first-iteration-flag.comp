#version 450
// How naga writes a continuing block in GLSL.
// fires: yes
// after: simplify,dce,simplify,recover-loops
// ir: for (
// no ir: if
// no glsl: for (;;)
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint i = 0;
    bool first = true;
    while (true) { // remark: first-iteration flag removed
        if (!first) i = i + 1;
        first = false;
        if (i < n) {} else break;
        x = x * x + source[i];
    }
    result[ID] = x;
}
