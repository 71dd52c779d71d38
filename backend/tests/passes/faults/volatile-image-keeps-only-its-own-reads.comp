// The dead reads of the volatile image stay, and that of the other goes.
// ir: Load %watched ... ImageRead ... ImageRead
// no ir: Load %unused
// no device: it writes nothing
#version 450
layout(local_size_x = 1) in;
layout(binding = 0, r32ui) volatile uniform uimage2D watched;
layout(binding = 1, r32ui) uniform uimage2D unused;
void main() {
  imageLoad(watched, ivec2(0));
  imageLoad(watched, ivec2(0));
  imageLoad(unused, ivec2(0));
}
