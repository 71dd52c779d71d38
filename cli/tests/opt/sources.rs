//! GLSL, HLSL and WGSL. Most go through the library, since glslang starts slowly in each process.

use rstest::rstest;
use spvhone_frontend::{self as frontend, Compiled, DebugInfo, SourceOptions, Validation};

use crate::Folder;

const GLSL: &str = "// größe\n#version 450\nlayout(local_size_x = 8) in;\nlayout(binding = 0) buffer B { uint v; };
void main() {\n    v = 7;\n}\n";

const HLSL: &str = "StructuredBuffer<float> x : register(t0);
RWStructuredBuffer<float> y : register(u0);
cbuffer Params : register(b0) { float a; };
float get(StructuredBuffer<float> from, uint i) { return from[i]; }
[numthreads(64, 1, 1)] void axpy(uint3 id : SV_DispatchThreadID) { y[id.x] = a * get(x, id.x); }";

const WGSL: &str = "@group(0) @binding(0) var<storage, read_write> v: u32;
override width: u32 = 4;
@compute @workgroup_size(width) fn first() { v = 1; }
@compute @workgroup_size(1) fn second() { v = 2; }";

fn compile(name: &str, text: &str, options: &SourceOptions) -> Compiled {
    frontend::compile(name.as_ref(), text.as_bytes(), options).unwrap()
}

fn assembly(compiled: &Compiled) -> String {
    frontend::disassemble(&compiled.valid_words(&Validation::default()).unwrap()).unwrap()
}

#[test]
fn glsl_as_people_name_and_save_it_gives_the_same_module() {
    let options = SourceOptions::default();
    let expected = compile("a.comp", GLSL, &options).words;
    let windows = format!("\u{feff}{}", GLSL.replace('\n', "\r\n"));
    for name in ["A.COMP", "blur.comp.glsl", "blur.glsl.comp", "kernel.glsl", "my shaders/é.v2.comp", "<stdin>"] {
        assert_eq!(compile(name, &windows, &options).words, expected, "{name}");
    }
    let latin1: Vec<_> = GLSL.chars().map(|character| character as u8).collect();
    assert_eq!(frontend::compile("a.comp".as_ref(), &latin1, &options).unwrap().words, expected);
}

#[rstest]
#[case("vert", "", "Vertex")]
#[case("tesc", "layout(vertices = 3) out;", "TessellationControl")]
#[case("tese", "layout(triangles) in;", "TessellationEvaluation")]
#[case("geom", "layout(points) in; layout(points, max_vertices = 1) out;", "Geometry")]
#[case("frag", "", "Fragment")]
#[case("task", "#extension GL_EXT_mesh_shader : require", "TaskEXT")]
#[case(
    "mesh",
    "#extension GL_EXT_mesh_shader : require\nlayout(points, max_vertices = 1, max_primitives = 1) out;",
    "MeshEXT"
)]
#[case("rgen", "", "RayGeneration")]
#[case("rint", "", "Intersection")]
#[case("rahit", "", "AnyHit")]
#[case("rchit", "", "ClosestHit")]
#[case("rmiss", "", "Miss")]
#[case("rcall", "", "Callable")]
#[case("glsl", "#pragma shader_stage(fragment)", "Fragment")]
fn every_stage_compiles(#[case] extension: &str, #[case] header: &str, #[case] model: &str) {
    let text = format!("#version 460\n{header}\nvoid main() {{}}");
    let assembly = assembly(&compile(&format!("a.{extension}"), &text, &SourceOptions::default()));
    assert!(assembly.contains(&format!("OpEntryPoint {model}")), "{assembly}");
}

#[test]
fn includes_defines_entry_and_environment_reach_glslang() {
    let folder = Folder::empty();
    let text = GLSL.replace("void main", "#include <lib.glsl>\n#include <lib.glsl>\nvoid main").replace('7', "f()");
    folder.write("a.comp", text).write("my include/lib.glsl", "#pragma once\r\n#include \"f.glsl\"\r\n");
    folder.write("my include/f.glsl", "\u{feff}uint f() { return VALUE; }");
    let flags = ["-Imy include", "-D", "VALUE=41u", "--entry=run", "--target-env=vulkan1.2", "-g", "--validate"];
    let (out, err) = folder.opt(&[&["a.comp", "--emit", "asm"], &flags[..]].concat(), 0);
    for expected in ["OpConstant %uint 41", "\"run\"", "Version: 1.5", "OpString \"a.comp\"", "OpLine"] {
        assert!(out.contains(expected), "{expected} in {out}");
    }
    assert_eq!(err, "");
}

#[test]
fn errors_name_the_file_and_the_line() {
    let folder = Folder::empty();
    folder
        .write("good.glsl", "\n\n\n")
        .write("bad.glsl", "\nint a = b;\n")
        .write("self.glsl", "#include \"self.glsl\"\n");
    for (line, expected) in [
        ("int a = b;", "main.comp:3: 'b' : undeclared identifier"),
        ("#include \"good.glsl\"\nint a = b;", "main.comp:4: 'b'"),
        ("#include \"bad.glsl\"", "bad.glsl:2: 'b'"),
        ("#include \"absent.glsl\"", "main.comp: cannot find the include \"absent.glsl\""),
        ("#include \"self.glsl\"", "lack an include guard"),
    ] {
        let text = format!("#version 450\n\n{line}\nvoid main() {{}}");
        let error =
            frontend::compile(&folder.path("main.comp"), text.as_bytes(), &SourceOptions::default()).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn long_sums_tables_and_comments_are_within_the_limit_on_nesting() {
    let (sum, banner) = ("v + ".repeat(4000), "-".repeat(5000));
    let macros: String = (0..5000).map(|index| format!("#define M{index} -1\n")).collect();
    let table = format!("/*{banner}*/ const int table[] = {{ {}0 }}; //{banner}\n", "-1, ".repeat(5000));
    let glsl = GLSL.replace("void main", &format!("{macros}{table}void main")).replace("v = 7", &format!("v = {sum}7"));
    for (name, text) in [("a.comp", glsl), ("a.wgsl", WGSL.replace("v = 1", &format!("v = {sum}1")))] {
        assert!(compile(name, &text, &SourceOptions::default()).words.len() > 4000 * 5);
    }
}

#[test]
fn debug_information_is_optional() {
    let mut options = SourceOptions::default();
    assert!(!assembly(&compile("a.comp", GLSL, &options)).contains("OpLine"));
    options.debug = DebugInfo::Lines;
    assert!(assembly(&compile("a.comp", GLSL, &options)).contains("OpLine %1 6"));
    assert!(assembly(&compile("a.wgsl", WGSL, &options)).contains("OpLine"));
    options.debug = DebugInfo::NonSemantic;
    assert!(assembly(&compile("a.comp", GLSL, &options)).contains("DebugLine"));

    let folder = Folder::empty();
    folder.write("block.glsl", "\n\n\nlayout(binding = 0) buffer B {      uint v; };\n");
    options.include_dirs = vec![folder.path("")];
    let including = "#version 450\n#include <block.glsl>\nvoid main() { v = 1;\n}\n";
    assert!(assembly(&compile("a.comp", including, &options)).contains("DebugTypeMember"));
}

#[test]
fn hlsl_registers_get_bindings_of_their_own_and_the_original_is_legalized() {
    let mut options = SourceOptions::default();
    options.entry = Some("axpy".into());
    let compiled = compile("a.hlsl", HLSL, &options);
    assert!(compiled.may_need_legalization() && frontend::validate(&compiled.words, &Validation::default()).is_err());
    assert_eq!(compiled.warnings.len(), 2, "{:?}", compiled.warnings);
    let assembly = assembly(&compiled);
    assert!((0..3).all(|binding| assembly.contains(&format!("Binding {binding}"))), "{assembly}");
}

#[test]
fn wgsl_keeps_every_entry_point_unless_one_is_named() {
    let folder = Folder::empty();
    let (both, _) = folder.write("a.wgsl", WGSL).opt(&["a.wgsl", "--emit", "asm", "-Dwidth=32", "--validate"], 0);
    assert!(both.matches("OpEntryPoint").count() == 2 && both.contains("LocalSize 32 1 1"), "{both}");
    let (one, _) = folder.opt(&["a.wgsl", "--emit", "asm", "--entry", "second"], 0);
    assert!(one.contains("\"second\"") && !one.contains("\"first\""), "{one}");
    assert!(folder.opt(&["a.wgsl", "-o", "-", "--entry", "third"], 2).1.contains("has first (comp), second (comp)"));
}

#[rstest]
fn wgsl_may_share_types_between_buffers_and_other_memory(#[values("vulkan1.1", "vulkan1.3")] env: &str) {
    let text = "struct Body { at: vec3f, turn: mat2x2f, tags: array<u32, 2> }
@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
var<workgroup> tile: array<Body, 4>;
var<workgroup> sums: array<f32, 4>;
var<private> first = Body(vec3f(1), mat2x2f(), array(1, 2));
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
    var own = bodies[i];
    own.tags = first.tags;
    tile[i] = own;
    sums[i] = own.at.x;
    workgroupBarrier();
    bodies[i] = tile[3 - i];
}";
    let mut options = SourceOptions::default();
    options.target_env = env.parse().ok();
    assert!(assembly(&compile("a.wgsl", text, &options)).contains("ArrayStride 48"));
}

#[test]
fn a_header_is_one_header_by_whatever_path_it_is_reached() {
    let folder = Folder::with(&[
        ("common/x.hlsli", "#pragma once\nfloat one() { return 1; }"),
        ("lights/y.hlsli", "#include \"../common/x.hlsli\""),
        (
            "a.frag.hlsl",
            "#include \"common\\x.hlsli\"\n#include \"lights/y.hlsli\"\nfloat4 main() : SV_Target { return one(); }",
        ),
        ("b.frag.hlsl", "#include \"Common/X.hlsli\"\nfloat4 main() : SV_Target { return one(); }"),
    ]);
    assert_eq!(folder.opt(&["a.frag.hlsl", "-o", "a.spv"], 0).1, "");
    if !folder.path("Common").exists() {
        assert!(folder.opt(&["b.frag.hlsl", "-o", "b.spv"], 2).1.contains("x.hlsli differs from it in letter case"));
    }
}

#[test]
fn a_counter_gets_a_binding_of_its_own_and_the_user_is_told() {
    let source = "[[vk::binding(0)]] RWStructuredBuffer<uint> list;
void push(RWStructuredBuffer<uint> to, uint v) { to[to.IncrementCounter()] = v; }
[numthreads(8, 1, 1)] void main() { push(list, 1); }";
    let (out, err) = Folder::with(&[("a.hlsl", source)]).opt(&["a.hlsl", "--emit", "asm", "-o", "-"], 0);
    assert!(out.contains("%list Binding 0") && out.contains("%list_count Binding 1"), "{out}");
    assert!(err.contains("is moved to binding 1"), "{err}");
}
