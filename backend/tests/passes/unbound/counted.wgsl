// The counter ends the loop long before naga's countdown.
// fires: yes
// after: simplify,dce,simplify,recover-loops
// no ir: u32x2
// no glsl: for (;;)
// spvhone: --groups 1 --buffer data:len=64,range=2..60
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main() {
    for (var i = 1u; i < min(data[0], 8u); i++) { data[9] += i; }
}
