#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) writeonly buffer Hashes { uint hashes[]; };
void main() {
    uint i = gl_GlobalInvocationID.x, key = keys[i];
    if (key == 0xDEADBEEFu) hashes[i] = 1u;
    else hashes[i] = key * 2654435761u;
}
