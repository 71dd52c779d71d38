// The index is below the length, and the divisor above zero.
// fires: yes
// after: simplify,dce
// no ir: UMin
// no ir: Select
// spvhone: --groups 1 --buffer data:len=64,range=2..60
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(16) fn main(@builtin(local_invocation_index) id: u32) {
    if id < arrayLength(&data) { data[id] = 1000u / ((data[id] & 7u) + 1u); }
}
