// Only what the position depends on is held back.
// with: fast-math
// ir: FDiv ... 3.0
// no ir: 5.0
// no device: it does not run alone
#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 extra;
invariant gl_Position;
void main() {
  gl_Position = position / 3.0;
  extra = position / 5.0;
}
