#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Header { uint magic; uint count; } header;
layout(binding = 0) buffer Words { uint words[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i == 0u) { header.magic = 0xC0DEu; header.count = 64u; }
    words[4u + i] *= 5u;
}
