// fires: no
// no device: what a helper reads is open
#version 450
layout(binding = 0) buffer B { float sum; };
layout(location = 0) flat in int n;
layout(location = 0) out vec4 color;
void main() {
  float last = 0.0;
  for (int k = 0; k < n; k++) {
    last = sum;
    sum = last + 1.0;
  }
  color = vec4(dFdx(last));
}
