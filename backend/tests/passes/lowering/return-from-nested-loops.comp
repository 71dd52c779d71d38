#version 450
// After inlining, the return leaves two loops and a switch.
// passes: inline,promote,simplify,dce
// no spirv: OpFunctionCall
// spirv: OpLoopMerge ... OpLoopMerge
#include "../prelude.glsl"
uint find(uint wanted) {
    for (uint row = 0; row < n; row++)
        for (uint column = 0; column < d; column++)
            switch (source[row * d + column] & 15) {
                case 3: continue;
                default: if (source[row * d + column] / 4 == wanted) return row * 100 + column;
            }
    return 9999;
}
void main() {
    uint x = ID;
    x = find(x) + find(x + 1);
    result[ID] = x;
}
