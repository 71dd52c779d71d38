// With --spec 0=3 only constant 0 is frozen: expressions and array sizes of it fold, the loops unroll and the local array goes
// (except at -Os), and constants 1 and 2 keep their SpecId.
// with: spec0=3
// no ir: Variable
// no ir: repeat
// module: SpecId 1
// module: SpecId 2
// no module: SpecId 0
// no device: its invocations race
#version 450
layout(local_size_x_id = 2) in;
layout(constant_id = 0) const int RADIUS = 1;
layout(constant_id = 1) const int STRIDE = 2;
const int TAPS = 2 * RADIUS + 1;
const ivec2 SPAN = ivec2(TAPS, STRIDE);
const int MIXED = SPAN.x * SPAN.y + (RADIUS > 2 ? 1 : 0);
layout(binding = 0) buffer B { float v[]; };
shared float row[TAPS * gl_WorkGroupSize.x];
void main() {
  float w[TAPS];
  for (int k = 0; k < SPAN.x; ++k) w[k] = v[k * STRIDE];
  float s = 0.0;
  for (int k = 0; k < w.length(); ++k) s += w[k];
  row[gl_LocalInvocationIndex] = s; barrier();
  v[MIXED] = row[0];
}
