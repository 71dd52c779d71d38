// Lanes that are fixed fold beside those that are open, and a false decides a conjunction.
// with: spec0=3
// ir: , 7 ... , 3 ... Store ... , 0 ... CompositeExtract %PAIR [1]
// no ir: CompositeExtract ... CompositeExtract
// no device: the validation layer fails to specialize the original
#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const int A = 1;
layout(constant_id = 1) const int B = 2;
const ivec2 PAIR = ivec2(A, B) * 2 + 1;
const ivec3 TURNED = ivec3(B, B, A).zxy;
const bool BOTH = A > 5 && B > 1;
layout(binding = 0) buffer Dst { int dst[]; };
void main() { dst[0] = PAIR.x; dst[1] = TURNED.x; dst[2] = int(BOTH); dst[3] = PAIR.y; }
