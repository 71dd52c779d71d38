// Max pooling over an NCHW tensor, with run-time window, stride and padding.
// spvhone: --groups 784 --uniform total=50176,in_h=56,in_w=56,out_h=28,out_w=28,window=3,stride=2,pad=1
// spvhone: --buffer input:len=200704,range=-4..4 --buffer output:len=50176,const=0

struct Shape { total: u32, in_h: i32, in_w: i32, out_h: u32, out_w: u32, window: i32, stride: i32, pad: i32 }

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;
@group(0) @binding(2) var<uniform> shape: Shape;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if (id.x >= shape.total) {
        return;
    }
    let ox = i32(id.x % shape.out_w);
    let oy = i32((id.x / shape.out_w) % shape.out_h);
    let plane = i32(id.x / (shape.out_w * shape.out_h));

    var best = -3.4e38f;
    for (var ky = 0; ky < shape.window; ky = ky + 1) {
        let y = oy * shape.stride - shape.pad + ky;
        if (y < 0 || y >= shape.in_h) {
            continue;
        }
        for (var kx = 0; kx < shape.window; kx = kx + 1) {
            let x = ox * shape.stride - shape.pad + kx;
            if (x >= 0 && x < shape.in_w) {
                best = max(best, input[(plane * shape.in_h + y) * shape.in_w + x]);
            }
        }
    }
    output[id.x] = best;
}
