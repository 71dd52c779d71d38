#version 450
// OpArrayLength names a member by its index.
// fires: no
// spvhone: --groups 1 --buffer Record:len=64,range=0..100
layout(local_size_x = 16) in;
layout(binding = 0) buffer Record { uint unused; uint items[]; };
void main() {
    items[gl_LocalInvocationIndex] = items.length();
}
