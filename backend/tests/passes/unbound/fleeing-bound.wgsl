// A counter need never equal a bound that changes.
// fires: no
// ir: u32x2
// spvhone: --groups 1 --buffer data:len=64,range=2..60
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main() {
    for (var i = 0u; i != data[0]; i++) { data[data[1]] += 1; }
}
