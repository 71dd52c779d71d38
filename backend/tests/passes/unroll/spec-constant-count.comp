#version 450
// The default of a spec constant is not its value.
// fires: no
#include "../prelude.glsl"
layout(constant_id = 0) const uint COUNT = 3;
void main() {
    uint x = ID;
    for (uint i = 0; i < COUNT; i++) x = x * x + i; // remark: it is not known to end
    result[ID] = x;
}
