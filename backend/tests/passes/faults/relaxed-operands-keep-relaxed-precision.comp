// Where both operations were relaxed and the new constant fits, the joined one is relaxed. A shift by 16 does not fit.
// ir: UMin ... 50u #RelaxedPrecision
// no ir: 16u #RelaxedPrecision
#version 450
#include "../prelude.glsl"
void main() {
  mediump uint x = source[ID];
  mediump uint small = min(x, 1000u), high = x >> 8;
  mediump uint least = min(small, 50u), top = high >> 8;
  result[ID] = least;
  other[ID] = top;
}
