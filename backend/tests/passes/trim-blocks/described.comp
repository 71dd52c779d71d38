#version 450
// A description for a debugger is no use of a block.
// fires: yes
// with: debug-info
#include "../prelude.glsl"
void main() {
    result[ID] = d;
}
