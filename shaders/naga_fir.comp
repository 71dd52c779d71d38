#version 450
// spvhone: --groups 256 --push n=16384,taps=64
// spvhone: --buffer x:len=16448,range=-1..1 --buffer h:len=64,range=-1..1 --buffer y:len=16384,const=0
// FIR filter in the shape naga emits: endless loop, loop_init flag, 64-bit loop bound, clamped indices
layout(local_size_x=64) in;
layout(binding=0) readonly buffer BX { float x[]; };
layout(binding=1) readonly buffer BH { float h[]; };
layout(binding=2) buffer BY { float y[]; };
layout(push_constant) uniform P { uint n, taps; } pc;
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= pc.n) return;
  float acc = 0.0; uint k = 0;
  uvec2 loop_bound = uvec2(0xffffffffu);
  bool loop_init = true;
  while (true) {
    if (all(equal(loop_bound, uvec2(0u)))) break;
    loop_bound -= uvec2(uint(loop_bound.y == 0u), 1u);
    if (!loop_init) k += 1u;
    loop_init = false;
    if (k < pc.taps) {} else { break; }
    acc += x[min(i + k, uint(x.length()) - 1u)] * h[min(k, uint(h.length()) - 1u)];
  }
  y[min(i, uint(y.length()) - 1u)] = acc;
}
