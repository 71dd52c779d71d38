// The usual loop of a kernel reads its bound anew in each iteration.
// fires: yes
// after: simplify,dce,simplify,recover-loops
// no ir: u32x2
// spvhone: --groups 1 --uniform count=9 --buffer data:len=64,range=2..60
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<uniform> count: u32;
@compute @workgroup_size(1) fn main() {
    for (var i = 0u; i < count; i++) { data[i] += i; }
}
