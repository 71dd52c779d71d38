// with: push=width=7
// error: is ambiguous; name one of tile.width, other.width, last.width
#version 450
layout(local_size_x = 1) in;
struct Tile { uint count, width; };
layout(push_constant) uniform Push { Tile tile, other; uint count; Tile last; } pc;
layout(binding = 0) buffer Dst { uint dst[]; };
void main() { dst[0] = pc.tile.count; dst[1] = pc.count; dst[2] = pc.other.width; dst[3] = pc.tile.width; }
