//! A set of inputs as the changes that lead to it, and the job that those give.

use std::collections::{BTreeMap, BTreeSet};

use crate::inputs::assemble::Made;
use crate::inputs::fill::Fill;
use crate::inputs::fit::{self, Budget, Choice};
use crate::inputs::flags::State;
use crate::inputs::plan::Plan;
use crate::inputs::probe::{self, Probe};
use crate::inputs::recipe::Recipe;

/// Of a set that is quick to interpret, and still has several workgroups.
const SMALL: Budget = Budget { work: 2e5, invocations: 2048.0, bytes: 64 << 10, fuel: 6_000_000 };

/// A set may grow past that by so much.
const GROWTH: f64 = 64.0;

/// What an instruction of the probe costs, making a byte, and making a job, in instructions of the interpreter.
const PROBE_COST: u64 = 4;
const BYTE_COST: u64 = 4;
const JOB_COST: u64 = 100_000;

/// One thing that the user left open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Knob {
    /// Of a block.
    Leaf(usize, usize),
    Length(usize),
    Varying(usize),
    Texture(usize),
    /// By its id.
    Spec(u32),
}

#[derive(Clone, Debug)]
pub(super) enum Change {
    Set(Knob, Fill),
    Frame([u32; 2]),
    /// Of a texture.
    Extent(usize, [u32; 3]),
    /// In place of any other sampler's.
    Enter(State),
}

#[derive(Clone, Default)]
pub(super) struct Draft {
    pub frame: Option<[u32; 2]>,
    choice: Choice,
    pub fills: BTreeMap<Knob, Fill>,
    extents: BTreeMap<usize, [u32; 3]>,
    states: BTreeSet<State>,
}

impl Draft {
    pub fn with(&self, changes: &[Change]) -> Self {
        let mut draft = self.clone();
        for change in changes.iter().cloned() {
            match change {
                Change::Set(knob, fill) => _ = draft.fills.insert(knob, fill),
                Change::Frame(frame) => draft.frame = draft.frame.and(Some(frame)),
                Change::Extent(texture, size) => _ = draft.extents.insert(texture, size),
                Change::Enter(state) => {
                    draft.states.retain(|own| own.address_mode().and(state.address_mode()).is_none());
                    draft.states.insert(state);
                }
            }
        }
        draft
    }
}

pub(super) struct Kitchen<'a> {
    recipe: &'a Recipe,
    /// By the values of the spec constants.
    probes: BTreeMap<BTreeMap<u32, u64>, Option<Probe>>,
    pub spent: u64,
}

impl<'a> Kitchen<'a> {
    pub fn new(recipe: &'a Recipe) -> Self {
        Self { recipe, probes: BTreeMap::new(), spent: 0 }
    }

    /// The frames to try for the plain set, each with how much more work than usual it may have: a smaller one for a
    /// long shader, and larger ones for large workgroups.
    pub fn sizes(&self) -> Vec<(Option<[u32; 2]>, f64)> {
        let (inputs, plan) = (&self.recipe.inputs, self.recipe.plan(&self.recipe.inputs));
        let is_open = |plan: Plan| {
            (plan.is_draw() || !plan.textures.is_empty()) && plan.textures.iter().all(|(own, _)| own.size.is_none())
        };
        match inputs.size.is_none() && plan.is_ok_and(is_open) {
            true => {
                [([24, 16], 1.0), ([10, 6], 1.0), ([32, 16], 1.0), ([64, 32], 8.0), ([256, 4], 8.0), ([64, 64], 8.0)]
                    .map(|(frame, more)| (Some(frame), more))
                    .into()
            }
            false => vec![(None, 1.0), (None, 8.0), (None, GROWTH)],
        }
    }

    fn unfitted(&mut self, draft: &Draft) -> Option<(Plan, Option<&Probe>)> {
        let mut inputs = self.recipe.inputs.clone();
        inputs.size = inputs.size.or(draft.frame);
        inputs.state.splice(..0, draft.states.iter().copied());
        for (&knob, fill) in &draft.fills {
            if let Knob::Spec(id) = knob {
                inputs.spec.push(format!("{id}={fill}").parse().ok()?);
            }
        }
        let mut plan = self.recipe.plan(&inputs).ok()?;
        for (&knob, fill) in &draft.fills {
            match knob {
                Knob::Length(block) => plan.blocks[block].length = Some(fill.first() as u64),
                Knob::Varying(index) => _ = plan.varyings.insert(index, fill.clone()),
                Knob::Texture(index) => plan.textures[index].0.fill = Some(fill.clone()),
                Knob::Leaf(..) | Knob::Spec(_) => {}
            }
        }
        for (&index, &size) in &draft.extents {
            let (texture, image) = &mut plan.textures[index];
            texture.size = Some(size);
            *image = texture.image(plan.frame, image.levels > 1).ok()?;
        }
        let probe =
            self.probes.entry(plan.spec.clone()).or_insert_with(|| probe::prepare(&self.recipe.shader, &plan).ok());
        Some((plan, probe.as_ref()))
    }

    /// The plain set: as the first is chosen, but small.
    pub fn start(&mut self, (frame, more): (Option<[u32; 2]>, f64)) -> Option<Draft> {
        let draft = Draft { frame, ..Draft::default() };
        let (mut plan, probe) = self.unfitted(&draft)?;
        let (choice, spent) =
            fit::fit(probe?, &mut plan, Budget { work: SMALL.work * more, bytes: SMALL.bytes * more as u64, ..SMALL });
        self.spent += PROBE_COST * spent;
        Some(Draft { choice, ..draft })
    }

    pub fn plan(&mut self, draft: &Draft) -> Option<Plan> {
        let (mut plan, probe) = self.unfitted(draft)?;
        let mut choice = draft.choice.clone();
        let leaf = |(knob, fill): (&Knob, &Fill)| {
            if let Knob::Leaf(block, leaf) = *knob { Some(((block, leaf), fill.clone())) } else { None }
        };
        choice.held.extend(draft.fills.iter().filter_map(leaf));
        let budget = Budget {
            work: f64::MAX,
            invocations: SMALL.invocations * GROWTH,
            bytes: SMALL.bytes * GROWTH as u64,
            ..SMALL
        };
        let (is_small, spent) = fit::settle(probe?, &mut plan, budget, choice);
        self.spent += PROBE_COST * spent + JOB_COST;
        is_small.then_some(plan)
    }

    pub fn make(&mut self, draft: &Draft) -> Option<Made> {
        let made = self.plan(draft).and_then(|plan| self.recipe.make(&plan).ok())?;
        self.spent +=
            BYTE_COST * made.job.resources().map(|resource| made.job.data(resource).len() as u64).sum::<u64>();
        Some(made)
    }
}
