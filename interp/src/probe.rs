//! Runs single invocations on memory that need not exist, to learn what they touch.
//!
//! What depends on other invocations or on images (workgroup memory, atomics, subgroup operations, samples) gets a
//! plausible value, and the run then counts as guessed.

use std::collections::BTreeMap;
use std::sync::Arc;

use spirv::{BuiltIn, ExecutionModel};

use crate::budget::Budget;
use crate::code::{Port, Program};
use crate::dispatch::set_inputs;
use crate::log::{Finding, Log, Trail};
use crate::lower::{Settings, lower};
use crate::machine::{Context, Machine, Who};
use crate::memory::{FIRST_BUFFER, Memory, Store, View};
pub use crate::memory::{Place, World};
use crate::module::Module;
use crate::texture::Texture;

/// Which invocation to run. In a draw, `group` is the pixel.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Invocation {
    pub groups: [u32; 3],
    pub group: [u32; 3],
    pub local: [u32; 3],
}

/// What one invocation did.
pub struct Probed {
    /// Its instructions, and its jumps back.
    pub steps: [u64; 2],
    /// Whether it ran to its end within the limit.
    pub finished: bool,
    /// See the module.
    pub guessed: bool,
    /// Whether it gave a pointer into a buffer to an instruction whose reach is not known.
    pub is_blind: bool,
    /// Whether such an instruction stored there, or it is a fragment that gave an output.
    pub has_output: bool,
    /// Those that come after a guess are warnings.
    pub findings: Vec<Finding>,
}

/// One entry point.
pub struct Probe {
    program: Program,
    is_fragment: bool,
}

impl Probe {
    /// An error names what the interpreter lacks.
    pub fn new(
        name: &str,
        words: &[u32],
        model: ExecutionModel,
        entry: &str,
        spec: &BTreeMap<u32, u64>,
        subgroup_size: u32,
    ) -> Result<Probe, String> {
        let settings = Settings {
            model,
            entry,
            spec,
            subgroup_size: subgroup_size as u16,
            watches: false,
            guesses: true,
            has_maintenance8: false,
        };
        Ok(Probe {
            program: lower(&Arc::new(Module::read(name, words)?), &settings)?,
            is_fragment: model == ExecutionModel::Fragment,
        })
    }

    /// What a run costs before its first instruction, in instructions.
    pub fn overhead(&self) -> u64 {
        20 + (u64::from(self.program.slots) + self.program.shared_size) / 64
    }

    fn views(&self, world: &dyn World) -> Vec<View> {
        let each = |variable| {
            let (count, texture) =
                (world.descriptors(variable), world.image(variable).map(|image| Texture::new(image, 0)));
            let first =
                View { variable, store: FIRST_BUFFER, size: world.sizes(variable)[0], texture, ..View::default() };
            (0..count).map(move |index| View { index, following: count - index, ..first.clone() })
        };
        self.program.resources.iter().flat_map(|resource| each(resource.variable)).collect()
    }

    /// It ends after about `limit` instructions.
    pub fn run(&self, world: &mut dyn World, Invocation { groups, group, local }: Invocation, limit: u64) -> Probed {
        let (program, views, mut memory) = (&self.program, self.views(world), Memory::default());
        memory.stores = ["workgroup memory", "", "a buffer"].map(|name| Store::new(name, Vec::new())).into();
        // A step of one lane is charged four times, and a run ends at twice its budget.
        let mut log = Log::new(Budget { instructions: Some(2 * limit), ..Budget::default() }, true);
        let context = Context {
            program,
            trail: &mut Trail::new(0, program),
            memory: &mut memory,
            log: &mut log,
            world: Some(world),
        };
        let (mut machine, [width, height, _]) = (Machine::new(context, views, 1), program.workgroup);
        set_inputs(&mut machine, groups, group, local[0] + width * (local[1] + height * local[2]));
        for wire in program.inputs.iter().filter(|_| self.is_fragment) {
            let value = match wire.port {
                Port::BuiltIn(BuiltIn::FragCoord, axis) => {
                    [f64::from(group[0]) + 0.5, f64::from(group[1]) + 0.5, 0.5, 1.0][axis as usize]
                }
                Port::Location(..) => 0.5,
                Port::BuiltIn(..) => continue,
            };
            machine.registers.set(wire.slot, 0, (wire.num.encode(value), 0));
        }
        if self.is_fragment {
            machine.who = Who::Fragments(vec![[group[0], group[1]]]);
        }
        let finished = machine.run(&[0]).is_ok();
        let is_kept = finished && machine.registers.get(program.helper, 0).0 == 0;
        let has_output = is_kept && program.outputs.iter().filter_map(|wire| machine.output(wire, 0)).count() > 0;
        let (steps, guessed) = ([machine.steps, machine.repeats], machine.has_guessed);
        let (is_blind, has_output) = (machine.blindness.is_some(), has_output || machine.blindness == Some(true));
        Probed { steps, finished, guessed, is_blind, has_output, findings: log.findings }
    }
}
