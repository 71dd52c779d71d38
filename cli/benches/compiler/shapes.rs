//! Generated shaders, each of which grows in one way.

use anyhow::Result;
use spvhone_frontend as frontend;

/// A way to grow, the size to measure it at, and the functions of such a shader.
pub struct Shape {
    pub name: &'static str,
    pub size: u32,
    functions: fn(u32) -> String,
}

pub const SCALING: [Shape; 7] = [
    Shape { name: "straight-line", size: 20_000, functions: straight_line },
    Shape { name: "sequential-ifs", size: 5_000, functions: sequential_ifs },
    Shape { name: "call-chain", size: 1_000, functions: call_chain },
    Shape { name: "call-tree", size: 2_000, functions: call_tree },
    Shape { name: "sequential-loops", size: 2_000, functions: sequential_loops },
    Shape { name: "hinted-unroll", size: 10_000, functions: hinted_unroll },
    Shape { name: "deep-nesting", size: 1_000, functions: deep_nesting },
];

/// About 1 MB of features. Spec constant 0 bounds their loops, and constant `1 + i` switches feature `i` on.
pub const UBER: Shape = Shape { name: "uber-shader", size: 256, functions: uber_shader };

impl Shape {
    pub fn source(&self, size: u32) -> String {
        let head = "#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint data[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };
layout(push_constant) uniform Push { uint count; };
";
        format!("{head}{}", (self.functions)(size))
    }

    pub fn words(&self, size: u32) -> Result<Vec<u32>> {
        Ok(frontend::compile("shape.comp".as_ref(), self.source(size).as_bytes(), &Default::default())?.words)
    }
}

fn each(range: impl Iterator<Item = u32>, line: impl Fn(u32) -> String) -> String {
    range.map(|index| line(index) + "\n").collect()
}

/// An entry point whose statements work on `a` and `b`.
fn main_with(statements: &str) -> String {
    format!(
        "void main() {{
uint id = gl_GlobalInvocationID.x, a = data[id], b = id;
{statements}
results[id] = a + b;
}}
"
    )
}

fn straight_line(size: u32) -> String {
    main_with(&each(0..size, |i| match i % 2 {
        0 => format!("a = a * {}u + b;", 2 * i + 3),
        _ => format!("b ^= a >> {};", 1 + i % 31),
    }))
}

fn sequential_ifs(size: u32) -> String {
    main_with(&each(0..size, |i| format!("if ((a & {}u) != 0) {{ b = b * 3 + data[{i}]; }} a += b;", 1 << (i % 31))))
}

fn call_chain(size: u32) -> String {
    let links = each(1..size, |i| format!("uint f{i}(uint x) {{ return f{}(x * {}u) ^ x; }}", i - 1, 2 * i + 1));
    format!("uint f0(uint x) {{ return x + count; }}\n{links}{}", main_with(&format!("a = f{}(a);", size - 1)))
}

/// Function `i` calls functions `2i + 1` and `2i + 2`.
fn call_tree(size: u32) -> String {
    let call = |i, argument: &str| if i < size { format!("f{i}({argument})") } else { argument.into() };
    let nodes = each((0..size).rev(), |i| {
        format!(
            "uint f{i}(uint x) {{ return {} ^ {}; }}",
            call(2 * i + 1, "(x * 5)"),
            call(2 * i + 2, &format!("(x + {i})"))
        )
    });
    [nodes, main_with("a = f0(a);")].concat()
}

/// Short constant counts and run-time counts in turn.
fn sequential_loops(size: u32) -> String {
    let bound = |i| if i % 2 == 0 { "4" } else { "count" };
    main_with(&each(0..size, |i| format!("for (uint i = 0; i < {}; i++) {{ a = a * 3 + data[i + {i}]; }}", bound(i))))
}

fn hinted_unroll(size: u32) -> String {
    main_with(&format!("[[unroll]] for (uint i = 0; i < {size}; i++) {{ a = a * 3 + data[i]; }}"))
}

/// Every tenth level is a loop, and the others are selections.
fn deep_nesting(size: u32) -> String {
    let open = each(0..size, |i| match i % 10 {
        9 => format!("while (a < {i}) {{ a += b | 1;"),
        _ => format!("if (a != {i}) {{ a = a * 3 + b;"),
    });
    main_with(&[open, "b ^= a; }\n".repeat(size as usize)].concat())
}

fn uber_shader(size: u32) -> String {
    let features = each(0..size, |i| {
        let work =
            each(0..9, |j| format!("v = v * {}.5 + sin(v.yzwx) * float(x >> {j}); x ^= uint(v.w) + {i};", i + j));
        format!(
            "layout(constant_id = {}) const bool USE{i} = false;
uint feature{i}(uint x) {{
vec4 v = vec4(x);
for (uint tap = 0; tap < TAPS; tap++) {{ v += float(data[x % count + tap]); }}
{work}return x;
}}",
            i + 1
        )
    });
    let uses = each(0..size, |i| format!("if (USE{i}) {{ a = feature{i}(a); }}"));
    format!("layout(constant_id = 0) const uint TAPS = 4;\n{features}{}", main_with(&uses))
}
