//! Modules at the edges of what is read: the deepest nesting, and opcodes that the optimizer does not know.

use rstest::rstest;
use spirv::Op;

use crate::{Error, Options, Shader, TargetKind, optimize};

const MAIN: u32 = 1;
const VOID: u32 = 2;
const SIGNATURE: u32 = 3;
const BOOL: u32 = 4;
const UINT: u32 = 5;
const POINTER: u32 = 6;
const SHARED: u32 = 7;
const ONE: u32 = 8;
const TWO: u32 = 9;

/// The words of a compute shader with one shared integer, up to the place in its function where more can be added.
struct Words {
    words: Vec<u32>,
    bound: u32,
}

impl Words {
    fn new() -> Words {
        let mut w = Words { words: vec![spirv::MAGIC_NUMBER, 0x1_0300, 0, 0, 0], bound: 10 };
        let workgroup = spirv::StorageClass::Workgroup as u32;
        w.add(Op::Capability, &[1]).add(Op::MemoryModel, &[0, 1]);
        w.add(Op::EntryPoint, &[5, MAIN, u32::from_le_bytes(*b"main"), 0]).add(Op::ExecutionMode, &[MAIN, 17, 8, 1, 1]);
        w.add(Op::TypeVoid, &[VOID]).add(Op::TypeFunction, &[SIGNATURE, VOID]).add(Op::TypeBool, &[BOOL]);
        w.add(Op::TypeInt, &[UINT, 32, 0]).add(Op::TypePointer, &[POINTER, workgroup, UINT]);
        w.add(Op::Variable, &[POINTER, SHARED, workgroup]);
        w.add(Op::Constant, &[UINT, ONE, 1]).add(Op::Constant, &[UINT, TWO, 2]);
        let entry = w.id();
        w.add(Op::Function, &[VOID, MAIN, 0, SIGNATURE]).add(Op::Label, &[entry]);
        w
    }

    fn id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    fn add(&mut self, op: Op, operands: &[u32]) -> &mut Words {
        self.words.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.words.extend(operands);
        self
    }

    fn value(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        self.add(op, &[&[ty, id], operands].concat());
        id
    }

    fn finish(mut self) -> Vec<u32> {
        self.add(Op::Return, &[]).add(Op::FunctionEnd, &[]);
        self.words[3] = self.bound;
        self.words
    }
}

fn opcodes(words: &[u32]) -> Vec<Op> {
    let starts = std::iter::successors(Some(5), |&at| Some(at + (*words.get(at)? as usize >> 16)));
    starts.filter_map(|at| Op::from_u32(words.get(at)? & 0xffff)).collect()
}

fn strict() -> Options {
    Options { strict: true, target: TargetKind::Cpu, ..Options::default() }
}

/// Constructs inside one another, of the kinds in turn. Each tests what an atomic gives, so none can go.
fn nest(kinds: &[Op], depth: usize) -> Vec<u32> {
    let (mut w, mut ends) = (Words::new(), Vec::new());
    let zero = w.value(Op::ISub, UINT, &[ONE, ONE]);
    for &kind in kinds.iter().cycle().take(depth) {
        let [header, inside, continuing, merge] = [(); 4].map(|()| w.id());
        w.add(Op::Branch, &[header]).add(Op::Label, &[header]);
        let count = w.value(Op::AtomicIIncrement, UINT, &[SHARED, TWO, zero]);
        let condition = w.value(Op::ULessThan, BOOL, &[count, TWO]);
        match kind {
            Op::LoopMerge => {
                w.add(kind, &[merge, continuing, 0]).add(Op::BranchConditional, &[condition, inside, merge])
            }
            Op::Switch => w.add(Op::SelectionMerge, &[merge, 0]).add(kind, &[count, merge, 1, inside, 5, inside]),
            _ => w.add(Op::SelectionMerge, &[merge, 0]).add(kind, &[condition, inside, merge]),
        };
        w.add(Op::Label, &[inside]);
        ends.push((kind, header, continuing, merge));
    }
    w.add(Op::Store, &[SHARED, ONE]);
    for (kind, header, continuing, merge) in ends.into_iter().rev() {
        match kind {
            Op::LoopMerge => w.add(Op::Branch, &[continuing]).add(Op::Label, &[continuing]).add(Op::Branch, &[header]),
            _ => w.add(Op::Branch, &[merge]),
        };
        w.add(Op::Label, &[merge]).add(Op::Store, &[SHARED, TWO]);
    }
    w.finish()
}

#[rstest]
#[case::ifs(&[Op::BranchConditional])]
#[case::loops(&[Op::LoopMerge])]
#[case::switches(&[Op::Switch])]
#[case::all(&[Op::BranchConditional, Op::LoopMerge, Op::Switch])]
fn the_deepest_nesting_needs_no_stack_of_the_caller(#[case] kinds: &'static [Op]) {
    let work = || {
        let optimized = Shader::parse(&nest(kinds, 1023)).unwrap().optimize(&strict()).unwrap().words;
        let count = |kind: &[Op]| opcodes(&optimized).into_iter().filter(|op| kind.contains(op)).count();
        assert_eq!([count(&[Op::SelectionMerge, Op::LoopMerge]), count(&[Op::AtomicIIncrement])], [1023; 2]);
        assert!(Shader::parse(&optimized).is_ok());

        let refusal = optimize(&nest(kinds, 1024), &Options::default()).err();
        assert!(matches!(&refusal, Some(Error::Invalid(cause)) if cause.contains("nest")), "{refusal:?}");
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn an_opcode_without_listed_effects_is_pinned_and_all_else_is_optimized() {
    assert!(crate::grammar::Op::core(Op::ReadClockKHR as u32).unwrap().0.effect() == crate::grammar::Effect::ANYTHING);
    let mut w = Words::new();
    let three = w.value(Op::IAdd, UINT, &[ONE, TWO]);
    w.add(Op::Store, &[SHARED, three]);
    let [_unused, clock] = [(); 2].map(|()| w.value(Op::ReadClockKHR, UINT, &[three]));
    let loaded = w.value(Op::Load, UINT, &[SHARED]);
    let same = w.value(Op::IMul, UINT, &[clock, ONE]);
    let sum = w.value(Op::BitwiseXor, UINT, &[same, loaded]);
    w.add(Op::Store, &[SHARED, sum]);
    let optimized = optimize(&w.finish(), &strict()).unwrap();
    let code: Vec<_> = opcodes(&optimized.words).into_iter().skip_while(|&op| op != Op::Label).skip(1).collect();
    use Op::{BitwiseXor, FunctionEnd, Load, ReadClockKHR, Return, Store};
    assert_eq!(code, [Store, ReadClockKHR, ReadClockKHR, Load, BitwiseXor, Store, Return, FunctionEnd]);
    assert_eq!(optimized.warnings, [""; 0]);
}

#[test]
fn an_opcode_outside_the_grammar_leaves_the_module_as_it_is() {
    let mut w = Words::new();
    w.value(Op::IAdd, UINT, &[ONE, TWO]);
    w.words.extend([2 << 16 | 60_000, ONE]);
    let words = w.finish();
    let unchanged = optimize(&words, &Options::default()).unwrap();
    assert_eq!(unchanged.words, words);
    assert!(matches!(&unchanged.warnings[..], [warning] if warning.contains("opcode 60000")));
    assert!(matches!(optimize(&words, &strict()), Err(Error::Unsupported(cause)) if cause.contains("opcode 60000")));
}
