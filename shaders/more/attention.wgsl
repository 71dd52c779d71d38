// Causal attention with an online softmax, one query an invocation.
// spvhone: --groups 8,4 --uniform tokens=256,scale=0.25 --buffer result:len=16384,const=0
// spvhone: --buffer q:len=16384,range=-1..1 --buffer k:len=16384,range=-1..1 --buffer v:len=16384,range=-1..1

const HEAD_DIM = 16u;

struct Params { tokens: u32, scale: f32 }

@group(0) @binding(0) var<storage, read> q: array<f32>;
@group(0) @binding(1) var<storage, read> k: array<f32>;
@group(0) @binding(2) var<storage, read> v: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<f32>;
@group(0) @binding(4) var<uniform> params: Params;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let token = id.x;
    if token >= params.tokens {
        return;
    }
    let head = id.y * params.tokens * HEAD_DIM;
    var acc: array<f32, HEAD_DIM>;
    var largest = -1e30;
    var total = 0.0;
    for (var other = 0u; other <= token; other++) {
        var score = 0.0;
        for (var d = 0u; d < HEAD_DIM; d++) {
            score += q[head + token * HEAD_DIM + d] * k[head + other * HEAD_DIM + d];
        }
        score *= params.scale;
        let new_largest = max(largest, score);
        let decay = exp(largest - new_largest);
        let weight = exp(score - new_largest);
        for (var d = 0u; d < HEAD_DIM; d++) {
            acc[d] = acc[d] * decay + weight * v[head + other * HEAD_DIM + d];
        }
        total = total * decay + weight;
        largest = new_largest;
    }
    for (var d = 0u; d < HEAD_DIM; d++) {
        result[head + token * HEAD_DIM + d] = acc[d] / total;
    }
}
