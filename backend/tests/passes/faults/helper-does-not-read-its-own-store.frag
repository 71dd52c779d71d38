// A helper's store is dropped, and the derivative shows what it reads instead: after the store, an if, and round a loop.
// ir: Store ... Load ... DPdx ... Load ... DPdy ... Store ... Fwidth
// no ir: DPdx 1.0
// no device: what a helper reads is open
#version 450
layout(binding = 0) buffer B { float seen[]; };
layout(location = 0) flat in int i;
layout(location = 0) out vec4 color;
void main() {
  seen[i] = 1.0;
  float x = dFdx(seen[i]);
  if (i > 3) seen[i] = 2.0; else seen[i] = 3.0;
  float y = dFdy(seen[i]);
  for (int k = 0; k < i; k++) seen[i] += 1.0;
  color = vec4(x, y, fwidth(seen[i]), 0);
}
