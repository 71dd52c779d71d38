//! Inputs that are described, and inputs that are chosen.

use rstest::rstest;

use crate::{DOUBLE, Folder, assert_says, printed};

pub fn npy(kind: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

pub fn png(width: u32, height: u32, rgb: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(rgb).unwrap();
    file
}

/// The inputs that are chosen for a kernel with two buffers and these push constants.
fn chosen(push: &str, body: &str, flags: &str) -> String {
    let source = format!(
        "#version 450
        layout(local_size_x = 16, local_size_y = 16) in;
        layout(binding = 0) readonly buffer A {{ float a[]; }};
        layout(binding = 1) buffer B {{ float b[]; }};
        layout(binding = 2) readonly buffer I {{ uint index[]; }};
        layout(push_constant) uniform P {{ {push}; }};
        void main() {{
            uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
            uint i = gl_WorkGroupID.x * 256 + gl_LocalInvocationIndex;
            {body}
        }}"
    );
    Folder::new().write("a.comp", source).compare(&format!("a.comp {flags}"), 0)
}

#[rstest]
#[case::count_sets_groups_and_lengths(
    "uint n", "if (i < n) b[i] = a[3 * i];", "--push n=1000", &["--groups 4,1,1", "a:len=4096", "b:len=1024"]
)]
#[case::length_sets_count("uint n", "if (i < n) b[i] = a[i];", "--buffer a:len=1000", &["--groups 4,1,1", "n=1000"])]
#[case::two_axes("uint w, h", "if (x < w && y < h) b[y * w + x] = 1.0;", "--push w=40,h=100", &["--groups 3,7,1"])]
#[case::private_array_bounds_a_count(
    "uint k", "float t[4]; for (uint j = 0; j < k; j++) t[j] = a[i + j]; b[i] = t[0];", "--groups 2", &["k=4"]
)]
#[case::mode_must_be_hit("uint m", "if (m == 1) b[i] = a[i];", "--groups 2", &["m=1"])]
#[case::roots_keep_data_positive("float f", "b[i] = f * sqrt(a[i]);", "--groups 2", &["a:len=512,range=0.05..1"])]
#[case::gather_stays_in_bounds("float f", "b[i] = f * a[index[i]];", "--groups 2 --buffer a:len=20", &["range=0..20"])]
#[case::scatter_does_not_race("float f", "b[index[i]] = f * a[i];", "--groups 2", &["index:len=512,iota"])]
#[case::undefined_behaviour_is_warned_of(
    "uint n", "b[i] = a[i + n];", "--groups 1 --push n=1 --buffer a:len=256 --against a.comp --robust=auto",
    &["out of bounds: invocation (15, 15, 0) of workgroup (0, 0, 0) reads a[256]"]
)]
fn what_is_not_described_is_fitted(
    #[case] push: &str,
    #[case] body: &str,
    #[case] flags: &str,
    #[case] wanted: &[&str],
) {
    let text = chosen(push, body, flags);
    wanted.iter().for_each(|wanted| assert_says(&text, wanted));
    assert_eq!(text.contains("warning"), wanted[0].contains("out of bounds"), "{text}");
}

#[test]
fn the_printed_inputs_are_flags_that_give_the_same_data_and_a_seed_changes_it() {
    let source = "struct Params { count: u32, tint: vec3f }
        struct Item { weight: f32, steps: u32 }
        @group(0) @binding(0) var<uniform> params: Params;
        @group(1) @binding(3) var<storage, read_write> items: array<Item>;
        @compute @workgroup_size(32) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x < params.count { items[id.x].weight *= params.tint[items[id.x].steps % 3]; }
        }";
    let folder = Folder::new();
    folder.write("a.wgsl", source).compare("a.wgsl --uniform count=70 --dump first --json=a.json", 0);
    let inputs = folder.json("a.json")["cases"][0]["comparison"]["inputs"].clone();
    let flags: Vec<_> = inputs.as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    folder.compare(&format!("a.wgsl {} --dump again", flags.join(" ")), 0);
    folder.compare("a.wgsl --uniform count=70 --seed 2 --dump other", 0);
    assert_eq!(folder.read("first/original/items.bin"), folder.read("again/original/items.bin"));
    assert_ne!(folder.read("first/input/items.bin"), folder.read("other/input/items.bin"));
}

#[test]
fn files_vectors_and_spec_constants_reach_the_shader() {
    let source = "#version 450
        // spvhone: --buffer points:file='my points.npy'
        layout(local_size_x_id = 0) in;
        layout(constant_id = 5) const bool NEGATE = false;
        layout(binding = 0) readonly buffer Points { vec3 points[]; };
        layout(set = 1, binding = 2) readonly buffer Bias { float bias[2]; };
        layout(binding = 1) writeonly buffer Sums { float sums[]; };
        layout(push_constant) uniform Params { int shift; vec3 weights; };
        void main() {
            uint i = gl_GlobalInvocationID.x;
            sums[i] = (NEGATE ? -1 : 1) * dot(points[i], weights) + bias[i] + shift;
        }";
    let doubles: Vec<u8> = (1..=6).flat_map(|value| f64::from(value).to_le_bytes()).collect();
    let folder = Folder::new();
    folder.write("in/a.comp", source).write("in/my points.npy", npy("<f8", "(2, 3)", &doubles));
    folder.write("bias.bin", [0.5f32, 0.25].map(f32::to_le_bytes).concat());
    folder.compare("in --spec 0=2,negate=true --push weights=1,10,100,shift=-1000 --buffer 1.2=bias.bin --dump out", 0);
    assert_eq!(folder.floats("out/optimized/sums.bin"), [-1320.5, -1653.75]);
    assert!(folder.read("out/optimized/sums.npy").ends_with(&folder.read("out/optimized/sums.bin")));
}

#[test]
fn a_png_reaches_a_compute_shader_and_sets_its_dispatch() {
    let source = "#version 450
        layout(local_size_x = 2) in;
        layout(binding = 0, rgba8) uniform readonly image2D photo;
        layout(binding = 1, r32f) uniform writeonly image2D green;
        void main() {
            ivec2 at = ivec2(gl_GlobalInvocationID.xy);
            imageStore(green, at, round(255.0 * imageLoad(photo, at).gggg));
        }";
    let folder = Folder::new();
    folder.write("a.comp", source).write("photo.png", png(4, 2, &(0..24).collect::<Vec<u8>>()));
    assert_says(&folder.compare("a.comp --image photo=photo.png --dump out --validation-layer", 0), "--groups 2,2,1");
    assert_eq!(folder.floats("out/optimized/green.bin"), [1.0, 4.0, 7.0, 10.0, 13.0, 16.0, 19.0, 22.0]);
}

#[test]
fn a_fragment_shader_gets_every_kind_of_input() {
    let source = "#version 450
        layout(binding = 0) uniform texture2D maps[2];
        layout(binding = 1) uniform sampler linear;
        layout(binding = 2) uniform samplerCube sky;
        layout(binding = 3) uniform sampler2DShadow shadow;
        layout(binding = 4) uniform usampler3D volume;
        layout(binding = 5) uniform samplerBuffer table;
        layout(binding = 6) uniform View { vec2 resolution; mat4 turn; } view;
        layout(location = 0) in vec3 normal;
        layout(location = 1) flat in int layer;
        layout(location = 0) out vec4 color;
        layout(location = 2) out uint id;
        void main() {
            vec2 uv = gl_FragCoord.xy / view.resolution;
            color = view.turn * texture(sampler2D(maps[1], linear), uv) + texture(sky, normal) + texelFetch(table, layer);
            color.a = texture(shadow, vec3(uv, 0.5));
            id = texture(volume, normal).x;
            gl_FragDepth = uv.x;
        }";
    let folder = Folder::new();
    let text = folder.write("a.frag", source).compare("a.frag --size 8x4 --validation-layer --dump out", 0);
    assert_says(&text, "view.resolution=8.0,4.0");
    assert_eq!(folder.floats("out/optimized/depth.bin")[..2], [0.0625, 0.1875]);
}

#[test]
fn the_fragment_shader_is_taken_from_a_module_with_both_stages() {
    let source = "@vertex fn place() -> @builtin(position) vec4f { return vec4f(); }
        @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f { return at; }";
    assert_says(&Folder::new().write("a.wgsl", source).compare("a.wgsl --size 4x4", 0), "identical");
}

#[test]
fn a_source_as_windows_saves_it_gives_the_same_inputs() {
    let folder = Folder::new();
    folder.write(
        "Données/my shader.COMP",
        format!("\u{feff}{}", DOUBLE.replace('\n', "\r\n").replace("spvhone:", "SPVHONE :")),
    );
    let odd = printed(folder.command("--no-timing").arg("Données"), 0);
    assert_eq!(odd.replace("Données/my shader.COMP", "a.comp"), folder.compare("a.comp", 0));
}

#[rstest]
#[case("0x3f800000", 0x3f80_0000)]
#[case("1e-40", 0x0001_16c2)]
#[case("nan", 0x7fc0_0000)]
#[case("0x7fc00123", 0x7fc0_0123)]
fn the_device_and_the_optimizer_take_a_constant_as_the_same_bits(#[case] text: &str, #[case] bits: u32) {
    let source = "#version 450
        layout(constant_id = 0) const float c = 2;
        layout(binding = 0) buffer B { uint b; };
        void main() { b = floatBitsToUint(c); }";
    let folder = Folder::with(&[("a.comp", source)]);
    folder.compare(&format!("a.comp --groups 1 --assume-spec 0={text} --dump out"), 0);
    assert_eq!(folder.read("out/optimized/b.bin"), bits.to_le_bytes());
}
