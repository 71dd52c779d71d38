// After -O, naga's loop is a for-loop for a decompiler.
// ir: for (
// no glsl: for (;;)
// no ir: u32x2
// spvhone: --groups 1 --buffer data:len=64,range=2..60
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main() {
    var sum = 0u;
    let count = data[0];
    for (var i = 0u; i < count; i++) { sum = sum * sum + data[i]; }
    data[1] = sum + 1000;
}
