// With a bound near 2^32 the counter could go round for ever. The bound is lowered to where it does not.
// fires: yes
// after: simplify,dce,simplify,recover-loops
// ir: UMin ... 4294967288u
// no ir: u32x2
// spvhone: --groups 1 --uniform count=29 --buffer data:len=64,range=2..60
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<uniform> count: u32;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) id: u32) {
    for (var i = id; i < count; i += 8u) { data[i] += i; }
}
