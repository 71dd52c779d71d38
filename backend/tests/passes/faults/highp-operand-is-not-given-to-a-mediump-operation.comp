// A relaxed instruction may cut its operands, so one that a rule hands a precise operand is relaxed no more.
// ir: ShiftRightLogical %2, 24u ... UMin %2, 50u
// no ir: Relaxed
#version 450
precision highp int;
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { highp uint word; highp uint a; highp uint b; };
void main() {
  highp uint x = word;
  mediump uint high = x >> 16;
  mediump uint top = high >> 8;
  a = top;
  mediump uint small = min(x, 1000u);
  b = min(small, 50u);
}
