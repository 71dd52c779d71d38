// For each query, the first position in a sorted table that is not less than it.
// spvhone: --groups 256 --buffer table:len=50000,iota --buffer queries:len=65536,range=0..50000
// spvhone: --buffer positions:len=65536,const=0

@group(0) @binding(0) var<storage, read> table: array<u32>;
@group(0) @binding(1) var<storage, read> queries: array<u32>;
@group(0) @binding(2) var<storage, read_write> positions: array<u32>;

fn lower_bound(key: u32) -> u32 {
    var low = 0u;
    var high = arrayLength(&table);
    while low < high {
        let middle = low + (high - low) / 2u;
        if table[middle] < key {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&queries) {
        positions[id.x] = lower_bound(queries[id.x]);
    }
}
