// One generation of the Game of Life on a torus.
// spvhone: --groups 48,40 --uniform size=384,320 --buffer current:len=122880,range=0..2 --buffer next:len=122880,const=0

struct Grid { size: vec2u }

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<storage, read> current: array<u32>;
@group(0) @binding(2) var<storage, read_write> next: array<u32>;

fn index(x: i32, y: i32) -> u32 {
    let size = vec2i(grid.size);
    return u32(((y + size.y) % size.y) * size.x + (x + size.x) % size.x);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    var neighbours = 0u;
    for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
            if dx != 0 || dy != 0 {
                neighbours += current[index(cell.x + dx, cell.y + dy)];
            }
        }
    }
    let here = index(cell.x, cell.y);
    switch neighbours {
        case 2u: { next[here] = current[here]; }
        case 3u: { next[here] = 1u; }
        default: { next[here] = 0u; }
    }
}
