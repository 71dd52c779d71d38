// A height map of fractal gradient noise.
// spvhone: --groups 16,16 --size 256x256 --uniform octaves=6,seed=1234,frequency=0.013,gain=0.5

struct Settings { octaves: i32, seed: u32, frequency: f32, gain: f32 }

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var heights: texture_storage_2d<r32float, write>;

fn hash(cell: vec2i) -> u32 {
    var h = settings.seed ^ (u32(cell.x) * 374761393u) ^ (u32(cell.y) * 668265263u);
    h = (h ^ (h >> 13u)) * 1274126177u;
    return h ^ (h >> 16u);
}

fn corner(cell: vec2i, offset: vec2f) -> f32 {
    var gradients = array(vec2f(1, 0), vec2f(-1, 0), vec2f(0, 1), vec2f(0, -1),
                          vec2f(0.7, 0.7), vec2f(-0.7, 0.7), vec2f(0.7, -0.7), vec2f(-0.7, -0.7));
    return dot(gradients[hash(cell) % 8u], offset);
}

fn noise(p: vec2f) -> f32 {
    let cell = vec2i(floor(p));
    let f = p - floor(p);
    let fade = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let bottom = mix(corner(cell, f), corner(cell + vec2(1, 0), f - vec2(1.0, 0.0)), fade.x);
    let top = mix(corner(cell + vec2(0, 1), f - vec2(0.0, 1.0)), corner(cell + vec2(1, 1), f - 1.0), fade.x);
    return mix(bottom, top, fade.y);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(heights)) {
        return;
    }
    var p = vec2f(id.xy) * settings.frequency;
    var amplitude = 0.5;
    var height = 0.5;
    for (var octave = 0; octave < settings.octaves; octave++) {
        height += amplitude * noise(p);
        p *= 2.0;
        amplitude *= settings.gain;
    }
    textureStore(heights, id.xy, vec4f(height));
}
