//! File tests of the passes: see `case.rs` for their comments. `INSTA_UPDATE=always` writes the snapshots again.

#![cfg(all(feature = "glslang", feature = "wgsl", feature = "tools"))]

mod case;
mod constants;
mod debugging;
mod invariance;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::Command;

use case::Case;
use spvhone_backend::frontend::{self, DebugInfo, Validation};
use spvhone_backend::{Level, Optimized, Options, Shader, TargetKind, optimize, pass_names};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")
}

fn optimized(case: &Case) -> Optimized {
    let mut options = case.options.clone();
    (options.print_ir, options.remarks) = (true, true);
    optimize(&frontend::compile_file(&case.path, &case.source).unwrap().words, &options).unwrap()
}

fn decompile(words: &[u32]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    let output = Command::new("spirv-cross").arg(file.path()).arg("-V").output().expect("spirv-cross is on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Whether the text has the parts of `a ... b` in that order.
fn has(text: &str, pattern: &str) -> bool {
    pattern.split(" ... ").try_fold(text, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

/// From the first function on: declarations and the source text would match too much.
fn functions<'a>(text: &'a str, start: &str) -> &'a str {
    text.find(start).map_or(text, |at| &text[at..])
}

/// The opcodes of the functions, without debug information.
fn operations(words: &[u32]) -> Vec<String> {
    let text = frontend::disassemble(words).unwrap();
    let code = functions(&text, "= OpFunction ").lines().filter(|line| !line.contains("OpExtInst %void"));
    let opcodes = code.filter_map(|line| line.split(' ').find(|word| word.starts_with("Op")));
    opcodes.filter(|opcode| !opcode.ends_with("Line")).map(String::from).collect()
}

fn check(case: &Case) {
    if let Some((_, wanted)) = case.values("error").next() {
        let mut options = case.options.clone();
        options.strict = false;
        let error = optimize(&frontend::compile_file(&case.path, &case.source).unwrap().words, &options).unwrap_err();
        return assert!(has(&error.to_string(), wanted), "{error}");
    }
    let result = optimized(case);
    let (ir, remarks) = (functions(result.ir.as_deref().unwrap(), "fn %"), &result.remarks);
    frontend::validate(&result.words, &Validation::permissive()).unwrap();

    for (line, text) in case.values("remark") {
        let mut here = remarks.iter().filter(|remark| remark.place.as_ref().is_some_and(|place| place.1 == line));
        assert!(here.any(|remark| has(&remark.message, text)), "no \"{text}\" on line {line} in {remarks:?}\n{ir}");
    }
    for form in ["ir", "spirv", "module", "glsl"] {
        let negated = format!("no {form}");
        let wanted = case.values(form).map(|(_, pattern)| (pattern, true));
        for (pattern, is_wanted) in wanted.chain(case.values(&negated).map(|(_, pattern)| (pattern, false))) {
            let text = match form {
                "ir" => ir.to_owned(),
                "spirv" => functions(&frontend::disassemble(&result.words).unwrap(), "= OpFunction ").to_owned(),
                "module" => frontend::disassemble(&result.words).unwrap(),
                _ => decompile(&result.words),
            };
            assert!(has(&text, pattern) == is_wanted, "\"{pattern}\" is wanted: {is_wanted}\n{text}");
        }
    }
    let Some((pass, place)) = case.pass else { return };
    let (_, fires) = case.values("fires").next().expect("the case says whether the pass fires");
    assert!(fires == if result.runs[place].changed { "yes" } else { "no" }, "{pass} fires: {fires}\n{remarks:?}\n{ir}");
    if fires == "yes" {
        let name = case.path.file_stem().unwrap().to_str().unwrap();
        insta::with_settings!(
            { snapshot_path => root().join(pass).join("snapshots"), prepend_module_to_snapshot => false, omit_expression => true },
            { insta::assert_snapshot!(name, ir) }
        );
    }
}

#[test]
fn every_case_holds() {
    let cases = case::folders(&root()).into_iter().flat_map(|folder| case::all(&folder));
    let name = |case: Case| format!("{} for {:?} on {}", case.path.display(), case.options.level, case.options.target);
    let fails = |case: &Case| catch_unwind(AssertUnwindSafe(|| check(case))).is_err();
    let failed: Vec<_> = cases.filter(fails).map(name).inspect(|name| println!("in {name}\n")).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn every_pass_has_a_case_where_it_fires_and_one_where_it_must_not() {
    for pass in pass_names() {
        let cases = case::all(&root().join(pass));
        let says = |wanted| cases.iter().any(|case| case.values("fires").any(|(_, fires)| fires == wanted));
        assert!(says("yes") && says("no"), "{pass}");
    }
}

fn fault(name: &str) -> Case {
    case::all(&root().join("faults")).into_iter().find(|case| case.path.ends_with(name)).unwrap()
}

#[test]
fn a_deep_call_tree_stays_within_a_few_times_its_size() {
    let mut case = fault("deep-call-tree-does-not-explode.comp");
    case.source.debug = DebugInfo::None;
    let input = frontend::compile_file(&case.path, &case.source).unwrap().words;
    assert!(optimized(&case).words.len() <= 3 * input.len());
}

/// Fixing constants takes another way into the IR, which must lose nothing of any module.
#[test]
fn a_parsed_shader_with_no_constant_to_freeze_gives_the_same_code() {
    let cases = case::folders(&root()).into_iter().flat_map(|folder| case::all(&folder));
    let is_plain = |case: &Case| case.options.level == Level::Speed && case.options.target == TargetKind::Generic;
    for case in cases.filter(|case| case.pass.is_none() && case.values("error").next().is_none() && is_plain(case)) {
        let words = frontend::compile_file(&case.path, &case.source).unwrap().words;
        let mut options = Options::default();
        options.strict = true;
        let plain = optimize(&words, &options).unwrap().words;
        options.freeze_spec_constants = true;
        let frozen = Shader::parse(&words).unwrap().optimize(&options).unwrap().words;
        frontend::validate(&frozen, &Validation::permissive()).unwrap();
        if !frontend::disassemble(&words).unwrap().contains("OpSpecConstant") {
            assert_eq!(operations(&frozen), operations(&plain), "{}", case.path.display());
        }
    }
}

#[test]
fn unrolled_copies_keep_relaxed_precision_once() {
    let text = frontend::disassemble(&optimized(&fault("unrolled-copies-keep-relaxed-precision.comp")).words).unwrap();
    let copies = text.lines().filter(|line| line.contains("= OpFMul") || line.contains("= OpFAdd"));
    let decorations = |line: &str| {
        text.matches(&format!("OpDecorate {} RelaxedPrecision", line.split_whitespace().next().unwrap())).count()
    };
    assert_eq!(copies.map(decorations).collect::<Vec<_>>(), [1; 6]);
}

#[test]
fn a_mesh_shaders_barrier_survives_legalization() {
    let mut case = fault("mesh-stage-barrier-survives.mesh");
    case.options.level = Level::Legalize;
    check(&case);
}

/// Without debug information, a module this large is compacted on the way, which must not show.
#[test]
fn a_large_module_keeps_its_remarks_and_the_descriptions_of_its_variables() {
    let optimize_with = |work: &str, repeats: usize, debug| {
        let text = format!(
            "#version 450
            layout(binding = 0) buffer Data {{ uint data[]; }};
            layout(binding = 1) buffer Rows {{ uint rows[80]; }};
            void main() {{
                uint copy[80] = rows;
                rows[data[2]] = 0;
                uint kept[4], a = copy[data[0]];
                for (uint i = 0; i < data[1]; i++) kept[i & 3] = data[i];
                {}
                data[0] = kept[a & 3];
            }}",
            work.repeat(repeats)
        );
        let (mut source, mut options) = (frontend::SourceOptions::default(), Options::default());
        (source.debug, options.strict, options.remarks) = (debug, true, true);
        let result = optimize(&frontend::compile("a.comp".as_ref(), text.as_bytes(), &source).unwrap().words, &options);
        let Optimized { words, remarks, .. } = result.unwrap();
        let text = frontend::disassemble(&words).unwrap();
        assert_eq!(text.matches("= OpIMul").count(), 4 * repeats);
        (words, text.matches("DebugDeclare").count(), format!("{remarks:?}"))
    };
    let work = "a = a * 3 + data[1];".repeat(4);
    for (debug, wanted) in [(DebugInfo::NonSemantic, 2), (DebugInfo::Lines, 0)] {
        let ((_, declared, remarks), large) = (optimize_with(&work, 1, debug), optimize_with(&work, 3000, debug));
        assert!(
            declared == wanted && remarks.contains("not unrolled") && remarks.contains("copy kept"),
            "{declared} {remarks}"
        );
        assert_eq!((large.1, large.2), (declared, remarks));
        frontend::validate(&large.0, &Validation::default()).unwrap();
    }
}

/// Each instruction of the functions, with the number of its block.
fn placed(module: &rspirv::dr::Module) -> Vec<(usize, &rspirv::dr::Instruction)> {
    let blocks = module.functions.iter().flat_map(|function| &function.blocks).enumerate();
    blocks.flat_map(|(number, block)| block.instructions.iter().map(move |inst| (number, inst))).collect()
}

/// A fault's output at each of its settings.
fn outputs(name: &str) -> impl Iterator<Item = rspirv::dr::Module> {
    let cases = case::all(&root().join("faults")).into_iter().filter(move |case| case.path.ends_with(name));
    cases.map(|case| rspirv::dr::load_words(optimized(&case).words).unwrap())
}

#[test]
fn images_and_samplers_are_loaded_in_the_blocks_that_use_them() {
    use spirv::Op::{TypeImage, TypeSampledImage, TypeSampler};
    for module in outputs("image-load-stays-in-its-users-block.frag") {
        let types = module.types_global_values.iter();
        let handles = types.filter(|ty| [TypeImage, TypeSampler, TypeSampledImage].contains(&ty.class.opcode));
        let (handles, code): (Vec<_>, _) = (handles.map(|ty| ty.result_id).collect(), placed(&module));
        let made: Vec<_> = code.iter().filter(|(_, inst)| handles.contains(&inst.result_type)).collect();
        assert!(made.len() >= 6);
        for (home, handle) in made {
            let uses =
                |inst: &rspirv::dr::Instruction| inst.operands.iter().any(|o| o.id_ref_any() == handle.result_id);
            assert!(code.iter().all(|(block, inst)| block == home || !uses(inst)), "{handle:?}");
        }
    }
}

#[test]
fn every_access_through_a_non_uniform_index_says_so() {
    use spirv::Op::{ImageFetch, ImageSampleImplicitLod, Load, Store};
    for module in outputs("nonuniform-reaches-every-access.frag") {
        let mark = rspirv::dr::Operand::Decoration(spirv::Decoration::NonUniform);
        let marks = module.annotations.iter().filter(|note| note.operands[1] == mark);
        let (marked, code): (Vec<_>, _) = (marks.map(|note| &note.operands[0]).collect(), placed(&module));
        let count = |ops: &[spirv::Op], wanted: bool| {
            let accesses = code.iter().filter(|(_, inst)| ops.contains(&inst.class.opcode));
            accesses.filter(|(_, inst)| marked.contains(&&inst.operands[0]) == wanted).count()
        };
        let images = [ImageSampleImplicitLod, ImageFetch];
        assert!(count(&images, true) >= 3 && count(&images, false) == 0);
        assert!(count(&[Load], true) >= 1 && count(&[Store], true) == 1);
    }
}

/// Not a file test, since a distribution's SPIRV-Tools may not know these either.
#[test]
fn opcodes_that_are_newer_than_rspirv_are_optimized() {
    let text = "#version 460
        #extension GL_EXT_float_e2m1 : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_KHR_memory_scope_semantics : require
        #extension GL_KHR_cooperative_matrix : require
        #extension GL_EXT_cooperative_matrix_maintenance1 : require
        layout(binding = 0) buffer Data { uint data[]; };
        float nibble(uint word) { return float(bitcastExtractfe2m1EXT(uint8_t(word), 4u)); }
        void main() {
            uint word = data[0];
            coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> tile;
            coopMatLoad(tile, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
            uvec2 unused = coopMatGetCoordinateEXT(tile, 1u);
            data[coopMatGetCoordinateEXT(tile, 0u).x] = uint(nibble(word) * nibble(word));
        }";
    let (mut source, mut options) = (frontend::SourceOptions::default(), Options::default());
    (source.target_env, options.strict, options.print_ir) = ("vulkan1.3".parse().ok(), true, true);
    let words = frontend::compile("a.comp".as_ref(), text.as_bytes(), &source).unwrap().words;
    let again = optimize(&optimize(&words, &options).unwrap().words, &options).unwrap().ir.unwrap();
    let counts = ["BitcastExtractEXT %", "CooperativeMatrixGetCoordinateEXT %"].map(|op| again.matches(op).count());
    assert_eq!(counts, [1, 1], "{again}");
}
