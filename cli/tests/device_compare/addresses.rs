//! Shaders that reach memory through device addresses.

use rstest::rstest;

use crate::{Folder, assert_says, printed};

/// A shader over `i`, with pointer types for arrays of floats and for single ones.
fn folder(declarations: &str, body: &str) -> Folder {
    let source = format!(
        "#version 450
        #extension GL_EXT_buffer_reference2 : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        layout(local_size_x = 16) in;
        layout(buffer_reference) buffer Floats {{ float v[]; }};
        {declarations}
        void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}"
    );
    Folder::with(&[("a.comp", source)])
}

const SCALE: &str = "layout(push_constant) uniform P { Floats source, result; uint n; };";

#[rstest]
#[case::in_push_constants(SCALE, "if (i < n) result.v[i] = 2 * source.v[3 * i];", "source:len=128")]
#[case::as_pairs_of_words(
    "layout(binding = 0) uniform U { uvec2 source, result; }; Floats cast_it(uvec2 a) { return Floats(a); }",
    "uvec2 copy = result; Floats(copy).v[i] = cast_it(source).v[i + 100];",
    "source:len=256"
)]
#[case::behind_another_address(
    "layout(buffer_reference) buffer Job { uint n; Floats data; }; layout(push_constant) uniform P { Job job; };",
    "if (i < job.n) job.data.v[i] += 1;",
    "job.data:len=32"
)]
#[case::in_an_array(
    "layout(binding = 0) readonly buffer Table { Floats rows[4]; };",
    "rows[i % 4].v[i / 4] += 1;",
    "rows:len=8"
)]
#[case::as_a_list(
    "layout(buffer_reference) buffer Node; layout(buffer_reference) buffer Node { Node next; float x; };
     layout(push_constant) uniform P { Node head; Floats result; };",
    "result.v[i] += head.x + head.next.next.x;",
    "result:len=32"
)]
#[case::written_by_the_shader(
    "layout(binding = 0) buffer Out { Floats copies[32]; }; layout(push_constant) uniform P { Floats one; };",
    "copies[i] = one;",
    "--groups 2"
)]
fn inputs_are_made_for_what_addresses_reach(#[case] declarations: &str, #[case] body: &str, #[case] chosen: &str) {
    let text = folder(declarations, body).compare("a.comp --groups 2 --validation-layer", 0);
    assert_says(&text, "identical");
    assert_says(&text, chosen);
    assert!(!text.contains("warning"), "{text}");
}

#[test]
fn sums_of_integer_addresses_are_followed() {
    let declarations = "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        layout(buffer_reference, buffer_reference_align = 4) buffer One { float x; };
        layout(push_constant) uniform P { uint64_t base; One result; };";
    let folder = folder(declarations, "result[i].x = One(base + 8 * i).x;");
    let output = folder.command("a.comp --groups 2 --no-timing").output().unwrap();
    let text = crate::common::all_text(&output);
    if !text.contains("the device lacks shaderInt64") {
        ["identical", "base:len=64", "result:len=32"].iter().for_each(|wanted| assert_says(&text, wanted));
    }
}

#[test]
fn what_an_address_reaches_is_described_run_and_compared_by_its_name() {
    let folder = folder(SCALE, "if (i < n) result.v[i] = 2 * source.v[i];");
    let inputs = "--push n=3 --buffer source:len=3,iota --buffer result:len=4,const=9";
    printed(&mut folder.spvhone(&format!("run a.comp --dump out {inputs}")), 0);
    assert_eq!(folder.floats("out/original/result.bin"), [0.0, 2.0, 4.0, 9.0]);
    assert_says(&printed(&mut folder.spvhone(&format!("run a.comp --optimize {inputs}")), 0), "identical");

    folder.write("b.comp", folder.text("a.comp").replace("2 *", "3 *"));
    assert_says(&folder.compare(&format!("a.comp --against b.comp {inputs}"), 1), "result.v[1]");
    assert_says(&folder.compare("a.comp --push source=16", 2), "source: it is a device address");
    let tuned = printed(&mut folder.spvhone(&format!("tune a.comp --budget 1 -o a.json {inputs}")), 0);
    assert_says(&tuned, "source:len=3");
}

#[test]
fn a_reproducer_keeps_its_addresses() {
    let folder = folder(SCALE, "result.v[i] = n * source.v[i];");
    printed(&mut folder.spvhone("reduce a.comp -o a.amber --groups 1 --push n=5 --assume-push n=6"), 0);
    printed(&mut folder.spvhone("run a.amber"), 0);
    assert_says(&folder.compare("a.amber --assume-push n=6", 1), "MISMATCH");
}
