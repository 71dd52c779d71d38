//! Interprets single invocations of the original shader, to learn what they touch with a plan's inputs.
//!
//! What depends on other invocations or on images (shared memory, atomics, subgroup operations, samples) gets a
//! plausible value, and the trace is then marked as guessed.

mod compute;
mod far;
mod memory;
mod ops;
mod program;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use spirv::{BuiltIn, Op, StorageClass};

use memory::Pointer;
use program::Instruction;
pub(super) use program::Program;

use super::plan::Plan;
use crate::layout::Cursor;

/// The most instructions that one invocation runs here.
const MAX_STEPS: u64 = 400_000;

/// The most loop iterations: half of those after which lavapipe 22.3 silently stops looping.
const MAX_ITERATIONS: u64 = 1 << 15;

/// The longest array that is held as a value.
const MAX_ARRAY: u64 = 1 << 16;

/// What makes inputs unfit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    /// An index past a block's array: the block and the index.
    PastBuffer(usize, i64),
    /// An index past a private or shared array, or an array of descriptors.
    PastArray(i64),
    /// A device address that points into no buffer.
    WildAddress,
    DivisionByZero,
    WideShift,
    /// A float that no integer holds.
    Conversion,
    /// The root, logarithm or power of a negative number.
    Domain,
    WroteNan,
}

/// What one invocation did.
#[derive(Default)]
pub(super) struct Trace {
    pub group: [u32; 3],
    pub steps: u64,
    /// Whether it ran to its end within the limits.
    pub finished: bool,
    pub guessed: bool,
    /// Whether it gave a pointer into a buffer to an operation whose reach is not known.
    pub blind: bool,
    /// Whether it stored to a buffer, an image or an output.
    pub wrote: bool,
    /// By instruction, each with whether it came before any guess.
    pub faults: BTreeMap<usize, (Fault, bool)>,
    /// Its plain stores, by block or image variable, descriptor and place.
    pub stores: HashMap<(u32, u32, u64), u64>,
    /// By block: how many elements of its runtime array it needs.
    pub lengths: Vec<u64>,
    /// A hash of the places that it touched.
    pub footprint: u64,
}

/// Which invocation to run. In a draw, `group` is the pixel.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Invocation {
    pub groups: [u32; 3],
    pub group: [u32; 3],
    pub local: [u32; 3],
}

#[derive(Clone)]
enum Value<'a> {
    Lane(u64),
    List(Rc<Vec<Value<'a>>>),
    Pointer(Rc<Pointer<'a>>),
}

impl<'a> Value<'a> {
    fn list(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Rc::new(parts.into_iter().collect()))
    }

    fn bits(&self) -> u64 {
        match self {
            Self::Lane(bits) => *bits,
            Self::Pointer(pointer) if let Pointer::Far { address, cursor } = **pointer => {
                address.wrapping_add(cursor.offset)
            }
            _ => 0,
        }
    }

    /// A scalar is its own only part.
    fn parts(&self) -> &[Self] {
        if let Self::List(parts) = self { parts } else { std::slice::from_ref(self) }
    }
}

/// A number of one or two words, the low one first.
fn literal(words: &[u32]) -> u64 {
    words.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word))
}

pub(super) struct Machine<'a> {
    program: &'a Program<'a>,
    plan: &'a Plan,
    /// By id: a value, or a type's zero. Nothing recurses, so one slot each is enough.
    values: Vec<Value<'a>>,
    /// By id: a variable's contents.
    variables: Vec<Value<'a>>,
    /// The global variables outside buffers.
    own: Vec<Instruction<'a>>,
    at: usize,
    trace: Trace,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program<'a>, plan: &'a Plan) -> Self {
        let values = vec![Value::Lane(0); program.types.len()];
        let mut machine =
            Self { program, plan, variables: values.clone(), values, own: Vec::new(), at: 0, trace: Trace::default() };
        for instruction in &program.globals {
            machine.values[instruction.id as usize] = machine.declare(instruction);
        }
        machine
    }

    fn value(&self, id: u32) -> Value<'a> {
        self.values.get(id as usize).cloned().unwrap_or(Value::Lane(0))
    }

    fn signed(&self, id: u32) -> i64 {
        self.program.kinds[id as usize].signed(self.value(id).bits())
    }

    fn declare(&mut self, instruction: &Instruction<'a>) -> Value<'a> {
        let Instruction { op, ty, id, args } = *instruction;
        let repeat = |part: Value<'a>, count: u64| Value::list((0..count.min(MAX_ARRAY)).map(|_| part.clone()));
        if let Some(&bits) = self.program.spec_ids.get(&id).and_then(|spec_id| self.plan.spec.get(spec_id)) {
            return Value::Lane(bits);
        }
        match (op, args) {
            (Op::TypeVector | Op::TypeMatrix, &[part, count]) => repeat(self.value(part), count.into()),
            (Op::TypeArray, &[part, length]) => repeat(self.value(part), self.value(length).bits()),
            (Op::TypeStruct | Op::ConstantComposite | Op::SpecConstantComposite, _) => {
                Value::list(args.iter().map(|&part| self.value(part)))
            }
            (Op::TypePointer, &[class, pointee]) if class != StorageClass::PhysicalStorageBuffer as u32 => {
                self.value(pointee)
            }
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => Value::Lane(1),
            (Op::Constant | Op::SpecConstant, _) => Value::Lane(self.program.kinds[id as usize].wrap(literal(args))),
            (Op::SpecConstantOp, &[op, ref args @ ..]) => {
                self.compute(&Instruction { op: Op::from_u32(op).unwrap_or(Op::Undef), ty, id, args })
            }
            (Op::Variable, &[class, ..]) => {
                let pointer = match self.plan.blocks.iter().position(|block| block.variable == id) {
                    Some(block) => {
                        let is_array = self.plan.blocks[block].binding.as_ref().is_some_and(|b| b.count != Some(1));
                        let cursor = Cursor::new(&self.plan.blocks[block].ty);
                        Pointer::Buffer { block, copy: (!is_array).then_some(0), cursor }
                    }
                    None if class == StorageClass::UniformConstant as u32 => Pointer::Handle(id),
                    None => {
                        self.own.push(*instruction);
                        Pointer::Variable { id, class: StorageClass::from_u32(class), path: Vec::new() }
                    }
                };
                Value::Pointer(Rc::new(pointer))
            }
            _ => self.value(ty),
        }
    }

    /// Runs one invocation from the plan's initial contents.
    pub fn run(&mut self, invocation: Invocation) -> Trace {
        self.trace = Trace { group: invocation.group, lengths: vec![0; self.plan.blocks.len()], ..Trace::default() };
        for Instruction { ty, id, args, .. } in self.own.clone() {
            self.variables[id as usize] = match self.program.built_ins.get(&id) {
                Some(&built_in) => self.built_in(built_in, invocation).unwrap_or_else(|| self.value(ty)),
                None => self.value(args.get(1).copied().unwrap_or(ty)),
            };
        }
        self.trace.finished = self.execute().is_some();
        std::mem::take(&mut self.trace)
    }

    fn built_in(&self, built_in: BuiltIn, Invocation { groups, group, local }: Invocation) -> Option<Value<'a>> {
        let lane = |value: u64| Value::Lane(value & 0xffff_ffff);
        let [size, groups, group, local] =
            [self.plan.interface.workgroup_size, groups, group, local].map(|v| v.map(u64::from));
        let index = local[0].wrapping_add(size[0].wrapping_mul(local[1] + size[1] * local[2]));
        let subgroup = u64::from(self.plan.subgroup_size);
        Some(match built_in {
            BuiltIn::NumWorkgroups => Value::list(groups.map(lane)),
            BuiltIn::WorkgroupId => Value::list(group.map(lane)),
            BuiltIn::LocalInvocationId => Value::list(local.map(lane)),
            BuiltIn::GlobalInvocationId => Value::list((0..3).map(|axis| lane(group[axis] * size[axis] + local[axis]))),
            BuiltIn::LocalInvocationIndex => lane(index),
            BuiltIn::SubgroupSize => lane(subgroup),
            BuiltIn::SubgroupId => lane(index / subgroup),
            BuiltIn::SubgroupLocalInvocationId => lane(index % subgroup),
            BuiltIn::NumSubgroups => lane((size[0] * size[1]).wrapping_mul(size[2]).div_ceil(subgroup)),
            BuiltIn::FragCoord => {
                Value::list([group[0] as f32 + 0.5, group[1] as f32 + 0.5, 0.5, 1.0].map(|x| lane(x.to_bits().into())))
            }
            _ => return None,
        })
    }

    /// Follows the control flow. `None` if the invocation ran into a limit.
    fn execute(&mut self) -> Option<()> {
        let program = self.program;
        // The label of the running block is known by its place: for each call, where to go on and in which block.
        let mut calls: Vec<(usize, usize)> = Vec::new();
        let (mut next, mut block) = self.enter(program.entry, &[]);
        let mut iterations = 0;
        while self.trace.steps < MAX_STEPS && iterations < MAX_ITERATIONS {
            let instruction = program.code.get(next)?;
            (self.at, next) = (next, next + 1);
            self.trace.steps += 1;
            let target = match (instruction.op, instruction.args) {
                (Op::Branch, &[target]) => target,
                (Op::BranchConditional, &[condition, yes, no, ..]) => {
                    [no, yes][self.value(condition).bits() as usize & 1]
                }
                (Op::Switch, &[selector, default, ref cases @ ..]) => {
                    let kind = program.kinds[selector as usize];
                    let mut cases = cases.chunks_exact(kind.bits.div_ceil(32) as usize + 1);
                    let case =
                        cases.find(|case| kind.wrap(literal(&case[..case.len() - 1])) == self.value(selector).bits());
                    case.map_or(default, |case| case[case.len() - 1])
                }
                (Op::LoopMerge, _) => {
                    iterations += 1;
                    continue;
                }
                (Op::FunctionCall, &[function, ref arguments @ ..]) => {
                    calls.push((next, block));
                    (next, block) = self.enter(function, arguments);
                    continue;
                }
                (Op::Return | Op::ReturnValue, result) => {
                    let Some(caller) = calls.pop() else { return Some(()) };
                    (next, block) = caller;
                    self.values[program.code[next - 1].id as usize] = self.value(result.first().copied().unwrap_or(0));
                    continue;
                }
                (Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation | Op::Unreachable, _) => {
                    return Some(());
                }
                _ => {
                    self.values[instruction.id as usize] =
                        self.access(instruction).unwrap_or_else(|| self.compute(instruction));
                    continue;
                }
            };
            let start = program.places[target as usize];
            let phis = program.code[start..].iter().take_while(|instruction| instruction.op == Op::Phi);
            let incoming = |phi: &Instruction| {
                let source = phi.args.chunks_exact(2).find(|pair| program.places[pair[1] as usize] == block);
                (phi.id, self.value(source.map_or(phi.ty, |pair| pair[0])))
            };
            let results: Vec<_> = phis.map(incoming).collect();
            (next, block) = (start + results.len(), start);
            results.into_iter().for_each(|(id, value)| self.values[id as usize] = value);
        }
        None
    }

    /// Passes the arguments. Returns the place of the first instruction, which is also that of the first block.
    fn enter(&mut self, function: u32, arguments: &[u32]) -> (usize, usize) {
        let start = self.program.places[function as usize] + 1;
        for (parameter, &argument) in self.program.code[start..].iter().zip(arguments) {
            self.values[parameter.id as usize] = self.value(argument);
        }
        (start + arguments.len(), start + arguments.len())
    }

    /// Notes a fault. One of arithmetic means nothing once values are guessed.
    fn fault(&mut self, fault: Fault) {
        if !self.trace.guessed || matches!(fault, Fault::PastBuffer(..) | Fault::PastArray(_)) {
            self.trace.faults.entry(self.at).or_insert((fault, !self.trace.guessed));
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use spvhone_frontend::{self as frontend, SourceOptions};
    use spvhone_job::reflect::reflect;

    use super::*;

    /// The one case divides by zero, which shows in the trace.
    #[rstest]
    #[case(0x1_0000_0001, 0x1_0000_0001)]
    #[case(1, 0x1_0000_0001)]
    #[case(1, 1)]
    fn a_switch_compares_all_64_bits(#[case] selector: u64, #[case] literal: u64) {
        let text = format!(
            "OpCapability Shader
            OpCapability Int64
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main \"main\"
            OpExecutionMode %main LocalSize 1 1 1
            %void = OpTypeVoid
            %function = OpTypeFunction %void
            %long = OpTypeInt 64 0
            %zero = OpConstant %long 0
            %selector = OpConstant %long {selector}
            %main = OpFunction %void None %function
            %entry = OpLabel
            OpSelectionMerge %merge None
            OpSwitch %selector %merge {literal} %case
            %case = OpLabel
            %quotient = OpUDiv %long %selector %zero
            OpBranch %merge
            %merge = OpLabel
            OpReturn
            OpFunctionEnd"
        );
        let words = frontend::compile("a.spvasm".as_ref(), text.as_bytes(), &SourceOptions::default()).unwrap().words;
        let plan = Plan {
            interface: reflect(&words, None, &BTreeMap::new()).unwrap(),
            spec: BTreeMap::new(),
            blocks: Vec::new(),
            textures: Vec::new(),
            frame: [1; 2],
            groups: None,
            subgroup_size: 1,
        };
        let program = Program::decode(&words, "main").unwrap();
        let trace = Machine::new(&program, &plan).run(Invocation { groups: [1; 3], group: [0; 3], local: [0; 3] });
        assert_eq!((trace.finished, trace.faults.len()), (true, usize::from(selector == literal)));
    }
}
