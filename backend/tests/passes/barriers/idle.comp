#version 450
// Nothing comes before the first or after the last, and one is repeated.
// fires: yes
// no ir: ControlBarrier ... ControlBarrier
// ir: Store ... ControlBarrier ... Load
#include "../prelude.glsl"
shared uint tile[16];
void main() {
    barrier();
    tile[ID] = source[ID];
    barrier();
    barrier();
    result[ID] = tile[ID ^ 9];
    barrier();
}
