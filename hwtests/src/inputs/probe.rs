//! Interprets single invocations of the original shader, to learn what they touch with a plan's inputs.

use std::collections::{BTreeMap, HashMap};

pub(super) use spvhone_interp::probe::{Invocation, Probe};
use spvhone_interp::probe::{Place, World};
use spvhone_job::reflect::Scalar;
use spvhone_job::{Image, Shader};

use super::block::Block;
use super::copies;
use super::fill::Noise;
use super::leaf::locate;
use super::plan::Plan;
use crate::layout::{Cursor, Number, field};

/// The most instructions that one invocation runs here.
const MAX_STEPS: u64 = 400_000;

/// The most loop iterations: half of those after which lavapipe 22.3 silently stops looping.
const MAX_ITERATIONS: u64 = 1 << 15;

/// How far a runtime array reaches while its length is still open, and what that length reads as.
const OPEN_LENGTHS: [u64; 2] = [1 << 31, 1 << 24];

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
    /// What makes the inputs unfit, by the instructions at fault. Storing a NaN has none.
    pub faults: Vec<Option<[u32; 2]>>,
    /// Its plain stores, by block or image variable, descriptor and place.
    pub stores: HashMap<(u32, u32, u64), u64>,
    /// By block: how many elements of its runtime array it needs.
    pub lengths: Vec<u64>,
    /// A hash of the places that it touched.
    pub footprint: u64,
}

/// An error names what the interpreter lacks.
pub(super) fn prepare(shader: &Shader, plan: &Plan) -> Result<Probe, String> {
    Probe::new(&shader.name, &shader.words, plan.interface.stage, &plan.interface.entry, &plan.spec, plan.subgroup_size)
}

/// Runs one invocation from the plan's initial contents.
pub(super) fn run(probe: &Probe, plan: &Plan, invocation: Invocation) -> Trace {
    let trace = Trace { group: invocation.group, lengths: vec![0; plan.blocks.len()], ..Trace::default() };
    let mut contents = Contents { plan, trace, atomics: BTreeMap::new(), wrote_nan: false };
    let probed = probe.run(&mut contents, invocation, MAX_STEPS);
    let faults = probed.findings.iter().map(|finding| Some(finding.place.1));
    Trace {
        steps: probed.steps[0],
        finished: probed.finished && probed.steps[1] < MAX_ITERATIONS,
        guessed: probed.guessed || contents.trace.guessed,
        blind: probed.is_blind,
        wrote: probed.has_output || contents.trace.wrote,
        faults: faults.chain((contents.wrote_nan && !probed.guessed).then_some(None)).collect(),
        ..contents.trace
    }
}

/// What a plan's buffers would hold.
struct Contents<'a> {
    plan: &'a Plan,
    trace: Trace,
    /// Kept apart from the plain stores, which tell races.
    atomics: BTreeMap<(u32, u32, u64), u64>,
    wrote_nan: bool,
}

impl<'a> Contents<'a> {
    fn block(&self, variable: u32) -> Option<(usize, &'a Block)> {
        self.plan.blocks.iter().enumerate().find(|(_, block)| block.variable == variable)
    }

    /// The block's variable, the buffer and the offset that a device address reaches.
    fn reached(&self, address: u64, bytes: u64) -> Option<(u32, u32, u64)> {
        let (index, copy, offset) = locate(address)?;
        let (block, offset) = (self.plan.blocks.get(index)?, u64::try_from(offset).ok()?);
        let is_within = block.is_target() && copy < block.copies && offset + bytes <= self.sizes(block.variable)[0];
        is_within.then_some((block.variable, copy, offset))
    }

    /// What the shader reads need not have the type that the buffer was filled as.
    fn initial(&mut self, block: &Block, copy: u32, offset: u64, bytes: u64) -> u64 {
        let own = Cursor::new(&block.ty).number_at(offset).filter(|own| u64::from(own.field.bits) == 8 * bytes);
        self.trace.guessed |= own.is_none();
        let field = field(Scalar::Uint(8 * bytes as u32));
        block.raw(copy, own.unwrap_or(Number { offset, field, column: u64::MAX, lane: 0, ordinal: 0 }))
    }
}

impl World for Contents<'_> {
    fn descriptors(&self, variable: u32) -> u32 {
        self.plan.interface.bindings.iter().find(|binding| binding.id == variable).map_or(1, copies).max(1)
    }

    fn sizes(&self, variable: u32) -> [u64; 2] {
        match self.block(variable) {
            Some((_, block)) => OPEN_LENGTHS.map(|open| block.size_with(block.length.unwrap_or(open)).min(1 << 39)),
            None => [self.image(variable).map_or(0, Image::byte_size); 2],
        }
    }

    fn image(&self, variable: u32) -> Option<&Image> {
        self.plan.textures.iter().find(|(texture, _)| texture.binding.id == variable).map(|(_, image)| image)
    }

    fn access(&mut self, place: Place, bytes: u64, stored: Option<(u64, bool)>, is_atomic: bool) -> Option<u64> {
        let place @ (variable, copy, offset) = match place {
            Place::Bound(variable, copy, offset) => (variable, copy, offset),
            Place::Far(address) => self.reached(address, bytes)?,
        };
        let block = self.block(variable);
        if let Some((index, (start, stride))) = block.and_then(|(index, block)| Some((index, block.runtime_array()?))) {
            let needed = (offset + bytes).saturating_sub(start).div_ceil(stride);
            self.trace.lengths[index] = self.trace.lengths[index].max(needed);
        }
        self.trace.footprint = Noise::new(self.trace.footprint ^ u64::from(variable)).bits(offset);
        let Some((bits, is_float)) = stored else {
            let known = self.atomics.get(&place).or(self.trace.stores.get(&place)).copied();
            return Some(known.or_else(|| Some(self.initial(block?.1, copy, offset, bytes))).unwrap_or(0));
        };
        self.wrote_nan |= is_float && field(Scalar::Float(8 * bytes as u32)).decode(bits).as_f64().is_nan();
        self.trace.wrote = true;
        _ = if is_atomic { self.atomics.insert(place, bits) } else { self.trace.stores.insert(place, bits) };
        Some(bits)
    }
}
