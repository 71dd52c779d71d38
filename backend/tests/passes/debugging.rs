//! What a debugger can say of optimized code.

use std::collections::{BTreeMap, BTreeSet};

use rstest::rstest;
use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};
use spvhone_backend::frontend::{self, DebugInfo, SourceOptions, Validation};
use spvhone_backend::{Level, Options, TargetKind, optimize};

use crate::{case, operations, root};

const SOURCE: &str = include_str!("debugging.glsl");

/// The id that a debugger shows for each variable or part, by its name and the call that it is in.
type Shown = BTreeMap<(String, Option<u32>), u32>;

fn compiled() -> Vec<u32> {
    let mut options = SourceOptions::default();
    options.debug = DebugInfo::NonSemantic;
    frontend::compile("a.comp".as_ref(), SOURCE.as_bytes(), &options).unwrap().words
}

/// An opcode and its operands.
type Instruction<'w> = (Op, &'w [u32]);

fn instructions(words: &[u32]) -> Vec<Instruction<'_>> {
    let starts =
        std::iter::successors(Some(5), |&at| Some(at + (words[at] >> 16) as usize).filter(|&at| at < words.len()));
    starts
        .map(|at| (Op::from_u32(words[at] & 0xffff).unwrap(), &words[at + 1..at + (words[at] >> 16) as usize]))
        .collect()
}

/// Follows the debug instructions along every way through a module, and shares no code with the writer.
struct Debugger<'w> {
    all: Vec<Instruction<'w>>,
    /// For each store, by its place: its line, its value, its call, and what is shown on every way to it.
    stores: BTreeMap<usize, (u32, u32, Option<u32>, Shown)>,
}

impl<'w> Debugger<'w> {
    fn run(words: &'w [u32]) -> Self {
        let mut debugger = Debugger { all: instructions(words), stores: BTreeMap::new() };
        let entry = debugger.all.iter().position(|inst| inst.0 == Op::Label).unwrap();
        let (mut starts, mut work) = (BTreeMap::from([(entry, Shown::new())]), vec![entry]);
        while let Some(start) = work.pop() {
            let (end, labels) = debugger.block(start, starts[&start].clone());
            for label in labels {
                let next = debugger.all.iter().position(|inst| *inst == (Op::Label, &[label][..])).unwrap();
                let mut met = starts.get(&next).unwrap_or(&end).clone();
                met.retain(|key, id| end.get(key) == Some(id));
                work.extend((starts.insert(next, met.clone()) != Some(met)).then_some(next));
            }
        }
        debugger
    }

    /// The operands after the result of the instruction of this kind that defines an id.
    fn definition(&self, op: Op, id: u32) -> Option<&'w [u32]> {
        let place = usize::from(op != Op::String);
        self.all.iter().find(|inst| inst.0 == op && inst.1[place] == id).map(|inst| &inst.1[place + 1..])
    }

    fn number(&self, constant: u32) -> u32 {
        self.definition(Op::Constant, constant).unwrap()[0]
    }

    fn name(&self, variable: u32, indices: &[u32]) -> String {
        let words = self.definition(Op::String, self.definition(Op::ExtInst, variable).unwrap()[2]).unwrap();
        let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
        indices.iter().fold(bytes.map(char::from).collect(), |name, &index| format!("{name}.{}", self.number(index)))
    }

    /// What is shown at the end of a block, and where that goes on.
    fn block(&mut self, start: usize, mut shown: Shown) -> (Shown, Vec<u32>) {
        let (mut line, mut call) = (0, None);
        for place in start.. {
            match self.all[place] {
                (Op::ExtInst, &[_, _, _, op, ref operands @ ..]) => match (DebugOp::from_u32(op), operands) {
                    (Some(DebugOp::DebugLine), _) => line = self.number(operands[1]),
                    (Some(DebugOp::DebugScope), _) => call = operands.get(1).copied(),
                    (Some(DebugOp::DebugValue), &[variable, value, _, ref indices @ ..]) => {
                        shown.insert((self.name(variable, indices), call), value);
                    }
                    _ => {}
                },
                (Op::Store, &[_, value, ..]) => _ = self.stores.insert(place, (line, value, call, shown.clone())),
                (Op::Branch, labels) | (Op::BranchConditional, [_, labels @ ..]) => return (shown, labels.into()),
                (Op::Switch, operands) => return (shown, operands[1..].iter().step_by(2).copied().collect()),
                (Op::Return | Op::Unreachable, _) => break,
                _ => {}
            }
        }
        (shown, Vec::new())
    }
}

fn check(words: &[u32]) {
    frontend::validate(words, &Validation::default()).unwrap();
    let (debugger, text, mut met) = (Debugger::run(words), frontend::disassemble(words).unwrap(), BTreeSet::new());
    for (line, stored, call, shown) in debugger.stores.values() {
        let (_, wanted) = SOURCE.lines().nth(*line as usize - 1).unwrap().split_once("// ").unwrap();
        let value = shown.get(&(wanted.trim_end_matches('?').into(), *call));
        let is_gone = value.is_some_and(|&id| debugger.definition(Op::Undef, id).is_some());
        assert!(value == Some(stored) || is_gone && wanted.ends_with('?'), "line {line} shows {value:?}\n{text}");
        met.insert(line);
    }
    assert_eq!(met.len(), SOURCE.matches("; // ").count());
}

#[rstest]
fn variables_show_their_values_or_none(#[values("generic", "cpu", "amd", "nvidia")] target: TargetKind) {
    let mut options = Options::default();
    (options.strict, options.target) = (true, target);
    let once = optimize(&compiled(), &options).unwrap();
    assert_eq!(once.warnings, [""; 0]);
    check(&once.words);
    // The second time, the values come from DebugValue instructions.
    let mut promoted = options.clone();
    promoted.passes = Some(["inline", "split", "promote"].map(String::from).into());
    options.freeze_spec_constants = true;
    check(&optimize(&optimize(&compiled(), &promoted).unwrap().words, &options).unwrap().words);
}

#[rstest]
fn every_version_of_the_set_is_kept(#[values("100", "101", "102")] version: &str) {
    let name = |text: &str| text.lines().find(|line| line.contains("NonSemantic.Shader")).unwrap().to_owned();
    let text = frontend::disassemble(&compiled()).unwrap();
    let renamed = format!("{}{version}\"", name(&text).trim_end_matches(|c: char| c.is_ascii_digit() || c == '"'));
    let input =
        frontend::compile("a.spvasm".as_ref(), text.replace(&name(&text), &renamed).as_bytes(), &Default::default());
    let output = optimize(&input.unwrap().words, &Options::default()).unwrap().words;
    assert!(name(&frontend::disassemble(&output).unwrap()).ends_with(&format!(".{version}\"")));
    check(&output);
}

#[test]
fn debug_information_changes_the_code_of_no_case() {
    let cases = case::folders(&root()).into_iter().flat_map(|folder| case::all(&folder));
    let is_glsl = |case: &case::Case| case.text.starts_with("#version") && case.values("error").next().is_none();
    let mut differing = Vec::new();
    for mut case in cases.filter(|case| is_glsl(case) && case.options.level == Level::Speed) {
        case.options.passes = None;
        let [plain, described] = [DebugInfo::None, DebugInfo::NonSemantic].map(|debug| {
            case.source.debug = debug;
            let words = frontend::compile_file(&case.path, &case.source).unwrap().words;
            optimize(&words, &case.options).unwrap().words
        });
        let is_valid = frontend::validate(&described, &Validation::permissive());
        if is_valid.is_err() || operations(&plain) != operations(&described) {
            differing.push((case.path, is_valid));
        }
    }
    assert!(differing.is_empty(), "{differing:#?}");
}
