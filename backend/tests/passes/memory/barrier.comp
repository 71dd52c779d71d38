#version 450
// Another invocation writes the slot in between.
// fires: no
#include "../prelude.glsl"
shared uint slots[16];
void main() {
    uint x = ID;
    slots[ID] = x;
    barrier();
    if (x == 3) slots[5] = 77;
    barrier();
    x = slots[ID];
    result[ID] = x;
}
