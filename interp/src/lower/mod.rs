//! Turns an entry point into [`Program`]. An error names what the interpreter lacks.
//!
//! A value is a list of slots, so building and taking apart composites costs nothing at run time. Operations on
//! constants are done at once, which also gives spec constants their values.

#[macro_use]
mod kernel;

mod arithmetic;
mod composite;
mod extended;
mod flow;
mod geometry;
mod globals;
mod group;
mod image;
mod memory;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{ExecutionModel, Op};

use crate::code::{Action, Program, Step, Watch};
use crate::module::{Instruction, Module, Site};
use crate::number::Num;
use crate::race::MAX_LANES;
use crate::registers::{Flaw, Kernel, Mark, Registers, Scalar, Slot};
use crate::types::Matrices;

/// The lanes that run in step outside compute shaders, unless a subgroup has more.
pub const WAVE: usize = 64;

/// The most scalars of all lanes together, and the most that all instructions may name.
const MAX_SCALARS: u64 = 1 << 25;

pub struct Settings<'a> {
    pub model: ExecutionModel,
    pub entry: &'a str,
    pub spec: &'a BTreeMap<u32, u64>,
    pub subgroup_size: u16,
    /// Whether comparisons are noted.
    pub watches: bool,
    /// Whether an unknown instruction gives zeros, in place of an error.
    pub guesses: bool,
    /// Whether remainders of negative numbers are defined.
    pub has_maintenance8: bool,
}

type Lowered<T = ()> = Result<T, String>;

#[derive(Clone)]
struct Value {
    slots: Rc<[Slot]>,
    /// Of a pointer or a handle: its variable, or 0 if that is not known.
    root: u32,
    matrices: Matrices,
}

impl From<Vec<Slot>> for Value {
    fn from(slots: Vec<Slot>) -> Value {
        Value { slots: slots.into(), root: 0, matrices: Matrices::default() }
    }
}

#[derive(Clone)]
struct Function {
    entry: usize,
    parameters: Vec<Slot>,
    results: Vec<Slot>,
    /// How deep its calls nest.
    height: u32,
}

struct Lower<'a> {
    module: &'a Module,
    settings: &'a Settings<'a>,
    program: Program,
    /// A global that cannot be made is an error only where it is used.
    values: FxHashMap<u32, Lowered<Value>>,
    constants: FxHashMap<(u64, Mark), Slot>,
    known: FxHashMap<Slot, (u64, Mark)>,
    functions: FxHashMap<u32, Function>,
    /// Every word that is an operand in a function, and so every id that is used there.
    operands: FxHashSet<u32>,
    /// The entry point's execution modes.
    modes: Vec<&'a Instruction>,
    prologue: Vec<Step>,
    /// Of the block in hand.
    steps: Vec<Step>,
    site: Site,
    depth: u32,
    height: u32,
    named: u64,
}

pub fn lower(module: &Arc<Module>, settings: &Settings) -> Lowered<Program> {
    let (values, constants, known, functions, operands, modes, prologue, steps) = Default::default();
    let (site, depth, height, named) = Default::default();
    let program =
        Program { module: module.clone(), subgroup_size: settings.subgroup_size, grains: [4; 2], ..Program::default() };
    let mut lower = Lower {
        module,
        settings,
        program,
        values,
        constants,
        known,
        functions,
        operands,
        modes,
        prologue,
        steps,
        site,
        depth,
        height,
        named,
    };
    let function = lower.globals()?;
    lower.program.entry = lower.function(function)?.entry;
    let mut program = lower.program;
    (program.prologue, program.constants) = (lower.prologue.into(), lower.known.into_iter().collect());
    let width = program.workgroup.iter().fold(1u64, |width, &side| width.saturating_mul(side.into()));
    if !(1..=MAX_LANES as u64).contains(&width) {
        return Err(format!("workgroups of {width} invocations (it takes 1 to {MAX_LANES})"));
    }
    let width = if settings.model == ExecutionModel::GLCompute { width } else { WAVE as u64 };
    if u64::from(program.slots) * width > MAX_SCALARS {
        return Err(format!("room for {} values in each of {width} invocations", program.slots));
    }
    Ok(program)
}

impl Lower<'_> {
    /// Gives an instruction its value.
    fn instruction(&mut self, site: Site) -> Lowered {
        let instruction = self.module.at(site);
        self.site = site;
        let value = match self.evaluate(instruction) {
            Err(_) if self.settings.guesses && instruction.op != Op::FunctionCall => Some(self.guess(instruction)?),
            value => value?,
        };
        if let Some(value) = value {
            self.count(value.slots.len() as u64)?;
            self.values.insert(instruction.id, Ok(value));
        }
        Ok(())
    }

    fn guess(&mut self, instruction: &Instruction) -> Lowered<Value> {
        use spirv::StorageClass::*;
        let class = instruction.args.first().and_then(|&first| self.program.types.pointee(self.type_of(first)));
        let is_blind = matches!(class, Some((Uniform | StorageBuffer | PhysicalStorageBuffer, _)));
        self.push(Action::Guess { is_blind, stores: instruction.ty == 0 });
        let value = self.composite(&instruction.with(Op::ConstantNull, &[]))?;
        Ok(value.expect("it is a composite's instruction"))
    }

    fn evaluate(&mut self, instruction: &Instruction) -> Lowered<Option<Value>> {
        if matches!(
            instruction.op,
            Op::Line | Op::NoLine | Op::Nop | Op::LoopMerge | Op::SelectionMerge | Op::AssumeTrueKHR
        ) {
            return Ok(None);
        }
        let families = [
            Self::memory,
            Self::composite,
            Self::arithmetic,
            Self::geometry,
            Self::extended,
            Self::image,
            Self::group,
            Self::call,
        ];
        for family in families {
            if let Some(value) = family(self, instruction)? {
                return Ok(Some(value));
            }
        }
        Err(format!("Op{:?}", instruction.op))
    }

    fn count(&mut self, scalars: u64) -> Lowered {
        self.named = self.named.saturating_add(scalars);
        if self.named > MAX_SCALARS { Err(format!("room for more than {MAX_SCALARS} values")) } else { Ok(()) }
    }

    fn value(&mut self, id: u32) -> Lowered<Value> {
        if !self.values.contains_key(&id) {
            let variable = self.global_variable(id);
            self.values.insert(id, variable);
        }
        self.values[&id].clone()
    }

    fn slots(&mut self, id: u32) -> Lowered<Rc<[Slot]>> {
        Ok(self.value(id)?.slots)
    }

    fn scalar(&mut self, id: u32) -> Lowered<Slot> {
        self.slots(id)?.first().copied().ok_or_else(|| format!("the type of %{id}"))
    }

    fn type_of(&self, id: u32) -> u32 {
        self.module.get(id).map_or(0, |instruction| instruction.ty)
    }

    fn num_of(&self, id: u32) -> Num {
        self.program.types[self.type_of(id)].num
    }

    /// The bits of a slot that holds a constant without a flaw.
    fn fixed(&self, slot: Slot) -> Option<u64> {
        self.known.get(&slot).filter(|known| known.1 == 0).map(|known| known.0)
    }

    fn literal(&mut self, id: u32) -> Lowered<u64> {
        let slot = self.scalar(id)?;
        self.fixed(slot).ok_or_else(|| format!("a value of %{id}, which must be a constant"))
    }

    fn fresh(&mut self) -> Slot {
        self.program.slots += 1;
        self.program.slots - 1
    }

    fn fresh_for(&mut self, ty: u32) -> Lowered<Vec<Slot>> {
        self.count(self.program.types[ty].slots)?;
        Ok((0..self.program.types[ty].slots).map(|_| self.fresh()).collect())
    }

    fn marked(&mut self, value: (u64, Mark)) -> Slot {
        if !self.constants.contains_key(&value) {
            let slot = self.fresh();
            self.constants.insert(value, slot);
            self.known.insert(slot, value);
        }
        self.constants[&value]
    }

    fn constant(&mut self, bits: u64) -> Slot {
        self.marked((bits, 0))
    }

    fn undefined(&mut self) -> Slot {
        self.marked((0, Flaw::Undefined.at(self.site)))
    }

    fn push(&mut self, action: Action) {
        self.steps.push(Step { site: self.site, action });
    }

    /// An operation whose result has the type of its first operand.
    fn apply(&mut self, kernel: Kernel, num: Num, args: &[Slot]) -> Slot {
        self.convert(kernel, [num; 2], args)
    }

    fn convert(&mut self, kernel: Kernel, [num, out]: [Num; 2], args: &[Slot]) -> Slot {
        let mark = if out.is_float() { Flaw::Domain } else { Flaw::Undefined }.at(self.site);
        if args.iter().all(|slot| self.known.contains_key(slot)) {
            let mut registers = Registers::new(5, 1);
            (0..).zip(args).for_each(|(at, slot)| registers.set(at, 0, self.known[slot]));
            kernel(&mut registers, &[0], &Scalar { kernel, to: 4, args: [0, 1, 2, 3], num, out, mark });
            return self.marked(registers.get(4, 0));
        }
        let (to, args) = (self.fresh(), std::array::from_fn(|index| args[index.min(args.len() - 1)]));
        self.push(Action::Scalar(Scalar { kernel, to, args, num, out, mark }));
        to
    }

    /// Calls `make` with each component of the operands. A scalar stands for all.
    fn each(&mut self, operands: &[u32], mut make: impl FnMut(&mut Self, &[Slot]) -> Slot) -> Lowered<Vec<Slot>> {
        let operands = operands.iter().map(|&id| self.slots(id)).collect::<Lowered<Vec<_>>>()?;
        let count =
            operands.iter().map(|slots| slots.len()).max().filter(|_| operands.iter().all(|slots| !slots.is_empty()));
        let component = |index: usize| Vec::from_iter(operands.iter().map(|slots| slots[index.min(slots.len() - 1)]));
        Ok((0..count.unwrap_or(0)).map(|index| make(self, &component(index))).collect())
    }

    fn watch(&mut self, num: Num, pair: [Slot; 2]) {
        let constant = (0..2).find_map(|index| Some((index, self.known.get(&pair[index])?.0)));
        if self.settings.watches && !pair.iter().all(|slot| self.known.contains_key(slot)) {
            self.push(Action::Watch(self.program.watches.len(), pair));
            self.program.watches.push(Watch { site: self.site, num, constant });
        }
    }
}
