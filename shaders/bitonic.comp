#version 450
// spvhone: --groups 4096 --push j=64,k=256
// spvhone: --buffer data:len=1048576,range=0..1000000000
layout(local_size_x=256) in;
layout(binding=0) buffer BD { uint data[]; };
layout(push_constant) uniform P { uint j, k; } pc;
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint l = i ^ pc.j;
  if (l <= i) return;
  bool ascending = (i & pc.k) == 0;
  if ((ascending && data[i] > data[l]) || (!ascending && data[i] < data[l])) {
    uint t = data[i];
    data[i] = data[l];
    data[l] = t;
  }
}
