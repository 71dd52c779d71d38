// The payload, seen only through the second and longer view of binding 0, is multiplied by 3 or by 5.
// spvhone: --groups 1 --buffer words:len=68,range=1..1000
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Header { uint magic; uint count; } header;
layout(binding = 0) buffer Words { uint words[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i == 0u) { header.magic = 0xC0DEu; header.count = 64u; }
    words[4u + i] *= 3u;
}
