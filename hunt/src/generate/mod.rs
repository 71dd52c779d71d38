//! Seeded compute programs that are free of undefined behaviour and races by construction.
//!
//! The generator writes SPIR-V directly, so it reaches shapes that no front end emits. What keeps a program defined:
//!
//! - Each integer carries an upper bound, and indices, shifts and divisors are masked unless the bound suffices.
//! - Floats hold whole numbers of bounded size, so every order of evaluation is exact. They are observed as integers.
//! - An invocation writes only its own slice of a buffer and its own shared word, and reads another's between barriers.
//! - Each loop's counter is simulated for every start and bound that it can have.
//! - Barriers stand only where the whole workgroup is known to arrive together.

mod builder;
mod conditions;
mod counting;
mod decorations;
mod floats;
mod flow;
mod functions;
mod idioms;
mod integers;
mod interface;
mod loops;
mod memory;
mod specs;
mod statements;
mod team;
mod values;
mod widths;

use spirv::{Op, StorageClass};
use spvhone_job::Job;

use crate::Dice;
use builder::{Builder, Id, Ty, instruction};
use flow::{Scope, Target};
use functions::Callee;
use interface::Interface;
pub(crate) use interface::PUSH_NAMES;

/// The most loop iterations that an invocation may run. lavapipe 22.3 stops looping after about 65,535, and the
/// optimizer's own one-trip loops count there too. Only [`Generator::lap`] goes beyond.
const MAX_ITERATIONS: u32 = 4_000;

/// One program in five is of the kind of [`team`].
pub(crate) fn is_team(seed: u64) -> bool {
    seed % 5 == 3
}

/// A job with one generated shader, its inputs and its dispatch. `size` is about the number of statements.
pub fn program(seed: u64, size: u32) -> Job {
    let mut dice = Dice(seed);
    if is_team(seed) {
        return team::program(format!("seed-{seed}"), dice, size);
    }
    let mut module = Builder::new(dice.weighted(&[(1, 0), (4, 3), (2, 5)]));
    let interface = Interface::declare(&mut module, &mut dice);
    // A program with joins keeps to what every driver computes alike, so that a second one can judge the first.
    let joins = dice.chance(12);
    let style = Style {
        registers: dice.pick(&[0, 0, 50, 100]),
        odd_flow: dice.chance(50),
        joins,
        mixed_signs: !joins && dice.chance(12),
        lines: dice.chance(15),
        subgroups: !joins && module.version >= 3 && dice.chance(40),
        shared: dice.chance(30),
        floats: dice.chance(35),
        widths: !joins && dice.chance(10),
        decorations: dice.chance(30),
    };
    let mut generator = Generator {
        dice,
        module,
        interface,
        style,
        globals: Vec::new(),
        callees: Vec::new(),
        function: Function::default(),
    };
    generator.derive_specs();
    generator.decorate_buffers();
    let main = generator.all_functions(size);
    generator.interface.job(format!("seed-{seed}"), generator.module.finish(main, [interface::INVOCATIONS, 1, 1]))
}

/// What a program dwells on. Leaving features out of some programs lets the others interact more.
struct Style {
    /// The share of variables, in per cent, that are SSA values joined by phis rather than memory.
    registers: u32,
    /// Branches without merge instructions.
    odd_flow: bool,
    /// Joins that are no merges, and early exits from an arm. They are rare because Mesa gets some of them wrong.
    joins: bool,
    /// Signed minima of unsigned types and the like. They are rare because SwiftShader folds them by their type.
    mixed_signs: bool,
    lines: bool,
    subgroups: bool,
    shared: bool,
    floats: bool,
    /// Integers of 8, 16 and 64 bits, which some devices lack.
    widths: bool,
    /// Relaxed precision, volatile and coherent memory, and assertions about values.
    decorations: bool,
}

#[derive(Clone, Copy, Debug)]
struct Value {
    id: Id,
    ty: Ty,
    /// Whether it is the same in the whole workgroup.
    uniform: bool,
    /// The largest that an integer can be as unsigned, or a float in magnitude.
    max: u32,
}

/// A mutable variable.
#[derive(Clone, Copy)]
struct Slot {
    ty: Ty,
    /// Its pointer, or `None` if its value is in [`State::registers`].
    memory: Option<(Id, StorageClass)>,
    /// Whether statements must leave it alone: a loop's counter, or a value without a phi in the enclosing loop.
    locked: bool,
    /// What is known of a counter inside its loop's body.
    uniform: bool,
    max: u32,
}

/// What is known at one point of a function.
#[derive(Clone, Default)]
struct State {
    /// The value of each slot that is not in memory.
    registers: Vec<Id>,
    /// Values that dominate this point, each with the place in the code of an instruction that may be run again.
    values: Vec<(Value, Option<usize>)>,
}

/// The function being generated.
#[derive(Default)]
struct Function {
    variables: Vec<u32>,
    code: Vec<Vec<u32>>,
    /// The open block; `None` where no control arrives.
    block: Option<Id>,
    state: State,
    slots: Vec<Slot>,
    targets: Vec<Target>,
    scopes: Vec<Scope>,
    result: Option<Ty>,
    /// The invocation's global index, and the start of its slice of each buffer.
    invocation: Id,
    base: Id,
    /// Whether the whole workgroup is here together.
    lockstep: bool,
    /// Whether it is unspecified which invocations are here together, so that subgroup operations must stay out.
    loose: bool,
    uses_subgroups: bool,
    /// Whether this is between two barriers where any shared word may be read, and none written.
    reads_tile: bool,
    /// Whether expressions are being built from uniform values only.
    uniform_only: bool,
    /// How often this point can run in one call, and how many iterations a call can run in all.
    weight: u32,
    iterations: u32,
    /// How many more statements to write.
    fuel: u32,
}

struct Generator {
    dice: Dice,
    module: Builder,
    interface: Interface,
    style: Style,
    globals: Vec<Slot>,
    callees: Vec<Callee>,
    function: Function,
}

impl Generator {
    /// Appends an instruction without a result.
    fn effect(&mut self, op: Op, operands: &[u32]) {
        self.function.code.push(instruction(op, operands));
    }

    /// Appends an instruction whose type is given by id.
    fn typed(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.module.id();
        self.effect(op, &[&[ty, id], operands].concat());
        id
    }

    /// Appends an instruction of whose result nothing is known.
    fn emit(&mut self, op: Op, ty: Ty, operands: &[u32]) -> Value {
        let type_id = self.module.ty(ty);
        Value::any(self.typed(op, type_id, operands), ty)
    }

    /// Appends an instruction whose result depends on these operands alone.
    fn pure(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Value {
        let ids: Vec<_> = operands.iter().map(|operand| operand.id).collect();
        Value { uniform: operands.iter().all(|operand| operand.uniform), ..self.emit(op, ty, &ids) }
    }

    fn glsl(&mut self, op: spirv::GlslStd450Op, ty: Ty, operands: &[Value]) -> Value {
        use spirv::GlslStd450Op::*;
        let fitting = match op {
            SMin | SMax | SClamp => ty.with_sign(true),
            UMin | UMax => ty.with_sign(false),
            _ => ty,
        };
        if fitting != ty && !self.style.mixed_signs {
            let operands: Vec<_> = operands.iter().map(|&operand| self.cast(operand, fitting)).collect();
            let result = self.glsl(op, fitting, &operands);
            return self.cast(result, ty);
        }
        let literal = |id| Value { uniform: true, ..Value::any(id, Ty::Void) };
        self.pure(Op::ExtInst, ty, &[&[literal(builder::GLSL), literal(op as u32)], operands].concat())
    }

    fn constant(&mut self, ty: Ty, bits: u32) -> Value {
        Value { id: self.module.constant(ty, bits), ty, uniform: true, max: bits }
    }

    fn uint(&mut self, bits: u32) -> Value {
        self.constant(Ty::Uint, bits)
    }

    /// `value op constant`, in the type of the value.
    fn with(&mut self, op: Op, value: Value, bits: u32) -> Value {
        let constant = self.constant(value.ty, bits);
        self.pure(op, value.ty, &[value, constant])
    }

    /// Offers the last instruction's result to later expressions, which may also repeat the instruction.
    fn remember(&mut self, value: Value) -> Value {
        let recipe = self.function.code.len().checked_sub(1);
        self.function.state.values.push((value, recipe));
        value
    }

    /// Offers the value to later expressions, but not its instruction.
    fn share(&mut self, value: Value) -> Value {
        self.function.state.values.push((value, None));
        value
    }
}

impl Value {
    fn any(id: Id, ty: Ty) -> Self {
        Value { id, ty, uniform: false, max: if ty.is_integer() { u32::MAX } else { floats::STORED_FLOAT } }
    }

    fn at_most(self, max: u32) -> Self {
        Value { max, ..self }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use spvhone_frontend::{self as frontend, Validation};

    use super::*;

    #[test]
    fn programs_are_valid_and_reach_every_kind_of_construct() {
        let mut seen = BTreeSet::new();
        for seed in 0..100 {
            let words = &program(seed, 16).shaders[0].words;
            if let Err(error) = frontend::validate(words, &Validation::default()) {
                panic!("seed {seed}: {error}\n{}", frontend::disassemble(words).unwrap());
            }
            seen.extend(rspirv::dr::load_words(words).unwrap().all_inst_iter().map(|inst| inst.class.opcode));
        }
        use Op::*;
        let wanted = [
            Phi,
            LoopMerge,
            Switch,
            FunctionCall,
            ControlBarrier,
            AtomicIAdd,
            GroupNonUniformIAdd,
            FMul,
            UDiv,
            SConvert,
            SpecConstantComposite,
        ];
        assert_eq!(wanted.iter().find(|op| !seen.contains(op)), None);
    }

    #[test]
    fn a_seed_gives_one_program() {
        assert_eq!(program(7, 16), program(7, 16));
        assert_ne!(program(7, 16).shaders[0].words, program(8, 16).shaders[0].words);
    }
}
