// One step of a flock.
// spvhone: --groups 12 --uniform dt=0.04,cohesion_radius=0.3,separation_radius=0.05,alignment_radius=0.15
// spvhone: --buffer before:len=768,range=-1..1 --buffer after:len=768,const=0

struct Boid { position: vec2f, velocity: vec2f }
struct Rules { dt: f32, cohesion_radius: f32, separation_radius: f32, alignment_radius: f32 }

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read> before: array<Boid>;
@group(0) @binding(2) var<storage, read_write> after: array<Boid>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&before) {
        return;
    }
    var me = before[id.x];
    var center = vec2f();
    var away = vec2f();
    var heading = vec2f();
    var near = 0u;
    var aligned = 0u;
    for (var i = 0u; i < arrayLength(&before); i++) {
        if i == id.x {
            continue;
        }
        let gap = distance(before[i].position, me.position);
        if gap < rules.cohesion_radius {
            center += before[i].position;
            near++;
        }
        if gap < rules.separation_radius {
            away += me.position - before[i].position;
        }
        if gap < rules.alignment_radius {
            heading += before[i].velocity;
            aligned++;
        }
    }
    if near > 0u {
        me.velocity += 0.02 * (center / f32(near) - me.position);
    }
    if aligned > 0u {
        me.velocity += 0.01 * heading / f32(aligned);
    }
    me.velocity += 0.05 * away;
    me.position += me.velocity * rules.dt;
    after[id.x] = me;
}
