// An inclusive bound of 2^32 - 1 would never be passed.
// fires: no
// ir: u32x2
// spvhone: --groups 1 --buffer data:len=64,range=2..60
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main() {
    let last = data[0];
    for (var i = 0u; i <= last; i++) { data[9] += i + 1; }
}
