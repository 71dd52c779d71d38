// Softmax over each row of a matrix, one workgroup a row.
// spvhone: --groups 256 --uniform columns=1000 --buffer logits:len=256000,range=-8..8
// spvhone: --buffer probabilities:len=256000,const=0

struct Params {
    columns: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> logits: array<f32>;
@group(0) @binding(2) var<storage, read_write> probabilities: array<f32>;

const THREADS = 64u;
var<workgroup> partial: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let row = group.x * params.columns;

    var largest = -3.0e38;
    for (var i = thread; i < params.columns; i += THREADS) {
        largest = max(largest, logits[row + i]);
    }
    partial[thread] = largest;
    workgroupBarrier();
    for (var span = THREADS / 2u; span > 0u; span >>= 1u) {
        if thread < span {
            partial[thread] = max(partial[thread], partial[thread + span]);
        }
        workgroupBarrier();
    }
    largest = partial[0];
    workgroupBarrier();

    var sum = 0.0;
    for (var i = thread; i < params.columns; i += THREADS) {
        sum += exp(logits[row + i] - largest);
    }
    partial[thread] = sum;
    workgroupBarrier();
    for (var span = THREADS / 2u; span > 0u; span >>= 1u) {
        if thread < span {
            partial[thread] += partial[thread + span];
        }
        workgroupBarrier();
    }

    for (var i = thread; i < params.columns; i += THREADS) {
        probabilities[row + i] = exp(logits[row + i] - largest) / partial[0];
    }
}
