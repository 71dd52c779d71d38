// A call tree 12 levels deep with two calls per level must optimize in seconds, and the output must stay
// within a few times the input's size: inlining needs a budget.
// spirv: OpFunctionCall
// no device: software drivers take minutes to compile it
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer State { uint state[]; };
uint mix0(uint v) { return (v ^ (v >> 7u)) * 747796405u + 1u; }
uint mix1(uint v) { return mix0(v + 1u) ^ mix0(v * 3u); }
uint mix2(uint v) { return mix1(v + 2u) ^ mix1(v * 5u); }
uint mix3(uint v) { return mix2(v + 3u) ^ mix2(v * 7u); }
uint mix4(uint v) { return mix3(v + 4u) ^ mix3(v * 9u); }
uint mix5(uint v) { return mix4(v + 5u) ^ mix4(v * 11u); }
uint mix6(uint v) { return mix5(v + 6u) ^ mix5(v * 13u); }
uint mix7(uint v) { return mix6(v + 7u) ^ mix6(v * 15u); }
uint mix8(uint v) { return mix7(v + 8u) ^ mix7(v * 17u); }
uint mix9(uint v) { return mix8(v + 9u) ^ mix8(v * 19u); }
uint mix10(uint v) { return mix9(v + 10u) ^ mix9(v * 21u); }
uint mix11(uint v) { return mix10(v + 11u) ^ mix10(v * 23u); }
uint mix12(uint v) { return mix11(v + 12u) ^ mix11(v * 25u); }
void main() { state[gl_GlobalInvocationID.x] = mix12(state[gl_GlobalInvocationID.x]); }
