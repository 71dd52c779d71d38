//! Constants that the caller gives exactly, and the choice of an entry point.

use rstest::rstest;
use spvhone_backend::frontend::{self, SourceOptions, Validation};
use spvhone_backend::{Error, Options, optimize};

fn optimized(name: &str, text: &str, set: impl FnOnce(&mut Options)) -> Result<Vec<u32>, Error> {
    let mut options = Options::default();
    options.strict = true;
    set(&mut options);
    let words = frontend::compile(name.as_ref(), text.as_bytes(), &SourceOptions::default()).unwrap().words;
    let words = optimize(&words, &options)?.words;
    frontend::validate(&words, &Validation::permissive()).unwrap();
    Ok(words)
}

/// The bits of what each store writes, or `None` where that is not a constant.
fn stored(body: &str, set: impl FnOnce(&mut Options)) -> Result<Vec<Option<u64>>, Error> {
    use rspirv::dr::Operand::{LiteralBit32, LiteralBit64};
    let text = format!("#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n{body}");
    let module = rspirv::dr::load_words(optimized("a.comp", &text, set)?).unwrap();
    let bits = |id| {
        let constant = module.types_global_values.iter().find(|inst| inst.result_id == id)?;
        match (constant.class.opcode, constant.operands.first()?) {
            (spirv::Op::Constant, &LiteralBit32(bits)) => Some(bits.into()),
            (spirv::Op::Constant, &LiteralBit64(bits)) => Some(bits),
            _ => None,
        }
    };
    let stores = module.all_inst_iter().filter(|inst| inst.class.opcode == spirv::Op::Store);
    Ok(stores.map(|store| bits(store.operands[1].id_ref_any())).collect())
}

fn with_constant(ty: &str, set: impl FnOnce(&mut Options)) -> Result<Vec<Option<u64>>, Error> {
    let (out, value) = if ty == "bool" { ("uint", "c ? 7 : 9") } else { (ty, "c") };
    let buffer = format!("layout(binding = 0) buffer Out {{ {out} result; }};");
    stored(
        &format!("layout(constant_id = 0) const {ty} c = {ty}(0); {buffer} void main() {{ result = {value}; }}"),
        set,
    )
}

#[rstest]
#[case("float", "nan", 0x7fc0_0000)]
#[case("float", "-Inf", 0xff80_0000)]
#[case("float", "1e-40", 0x0001_16c2)]
#[case("float", "-0.0", 0x8000_0000)]
#[case("float", "0x3F800000", 0x3f80_0000)]
#[case("float", "0x7f800001", 0x7f80_0001)]
#[case::not_rounded_twice("float", "1.00000005960464477539062501", 0x3f80_0001)]
#[case("float16_t", "6e-8", 1)]
#[case("float16_t", "0x7e01", 0x7e01)]
#[case("double", "5e-324", 1)]
#[case("double", "0xfff8000000000001", 0xfff8_0000_0000_0001)]
fn a_float_is_taken_exactly(#[case] ty: &str, #[case] text: &str, #[case] bits: u64) {
    assert_eq!(with_constant(ty, |options| options.spec_constants.push((0, text.into()))).unwrap(), [Some(bits)]);
}

#[test]
fn too_few_digits_are_neither_bits_nor_a_number() {
    let error = with_constant("float", |options| options.spec_constants.push((0, "0x10".into()))).unwrap_err();
    assert!(error.to_string().contains("0x and 8 digits"), "{error}");
}

#[rstest]
#[case("float", &[1, 0, 0xc0, 0xff], 0xffc0_0001)]
#[case("int16_t", &[0xfe, 0xff], 0xffff_fffe)]
#[case("uint64_t", &[1, 2, 3, 4, 5, 6, 7, 8], 0x0807_0605_0403_0201)]
#[case("bool", &[0, 2, 0, 0], 7)]
#[case("bool", &[0; 4], 9)]
fn bytes_are_taken_as_vulkan_does(#[case] ty: &str, #[case] bytes: &[u8], #[case] bits: u64) {
    let given = vec![(0, bytes.to_vec()), (5, vec![1])];
    assert_eq!(with_constant(ty, |options| options.spec_bytes = given).unwrap(), [Some(bits)]);
}

#[test]
fn bytes_of_another_size_are_refused() {
    let error = with_constant("double", |options| options.spec_bytes.push((0, vec![0; 4]))).unwrap_err();
    assert!(error.to_string().contains("specialization constant 0: it takes 8 bytes, not 4"), "{error}");
}

/// Each word of the block holds its own number.
#[rstest]
#[case::all(0, 72, [Some(0), Some(3), Some(6), Some(9), Some(14), Some(17), None])]
#[case::half_a_vector_and_half_a_word(12, 26, [None, Some(3), None, None, None, None, None])]
fn push_constants_are_found_by_offset(#[case] from: usize, #[case] to: usize, #[case] wanted: [Option<u64>; 7]) {
    let shader = "struct Pair { float a, b; };
        layout(push_constant) uniform Push {
            float first; vec2 v; mat2 columns; layout(row_major) mat2 rows; Pair pairs[2]; float last[2];
        };
        layout(binding = 0) buffer Out { float result[7]; uint i; };
        void main() {
            vec2 whole = v;
            result[0] = first; result[1] = whole.y; result[2] = columns[1][0]; result[3] = rows[1][0];
            result[4] = pairs[1].a; result[5] = last[1]; result[6] = last[i];
        }";
    let bytes: Vec<u8> = (0..18u32).flat_map(u32::to_le_bytes).collect();
    let found = stored(shader, |options| options.push_bytes.push((from as u32, bytes[from..to].to_vec())));
    assert_eq!(found.unwrap(), wanted);
}

const TWO_ENTRIES: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(8) fn double_it() { data[0] *= data[1]; }
    @compute @workgroup_size(4) fn halve_it() { data[0] -= data[1]; }";

#[rstest]
fn only_the_named_entry_point_stays(#[values(false, true)] freezes: bool) {
    let words = optimized("a.wgsl", TWO_ENTRIES, |options| {
        (options.entry_point, options.freeze_spec_constants) = (Some("halve_it".into()), freezes);
    });
    let text = frontend::disassemble(&words.unwrap()).unwrap();
    assert!(text.contains("\"halve_it\"") && text.contains("LocalSize 4") && text.contains("OpISub"), "{text}");
    assert!(!text.contains("double_it") && !text.contains("LocalSize 8") && !text.contains("OpIMul"), "{text}");
}

#[test]
fn a_missing_entry_point_lists_the_others() {
    let error = optimized("a.wgsl", TWO_ENTRIES, |options| options.entry_point = Some("main".into())).unwrap_err();
    assert!(error.to_string().contains("\"main\" does not exist; the module has double_it, halve_it"), "{error}");
}
