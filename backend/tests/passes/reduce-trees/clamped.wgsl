// naga clamps each index, and bounds the loop.
// fires: yes
// with: cpu subgroups
// before: inline,promote,simplify,dce,simplify,recover-loops,simplify,unbound,simplify,dce
// after: simplify,dce
// spvhone: --groups 1 --buffer data:len=32,range=0..100
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<workgroup> tile: array<u32, 32>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) id: u32) {
    tile[id] = data[id];
    for (var s = 16u; s > 0u; s /= 2u) {
        workgroupBarrier();
        if id < s { tile[id] ^= tile[id + s]; }
    }
    if id == 0u { data[0] = tile[0]; }
}
