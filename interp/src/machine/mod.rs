//! Runs the invocations of one workgroup, or a wave of vertices or fragments, in step.

mod access;
mod faults;
mod group;
mod image;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::budget::Spent;
use crate::code::{Action, Edge, Exit, Program, Step, VIEW_SHIFT};
use crate::log::{Log, Trail};
use crate::memory::{Memory, SHARED, View, World};
use crate::module::Site;
use crate::race::{Order, Shadow};
use crate::registers::{Flaw, Lane, Mark, Registers, Slot};
use faults::Detail;

/// What a step costs whatever its number of lanes, in lanes.
const STEP_COST: u64 = 3;

/// Whose lanes they are.
pub enum Who {
    /// Of so many workgroups, the one with this index.
    Workgroup([u32; 3], u64),
    /// The pixel of each lane.
    Fragments(Vec<[u32; 2]>),
    /// From this vertex on.
    Vertices(usize),
}

/// What a machine works on.
pub struct Context<'a> {
    pub program: &'a Program,
    pub trail: &'a mut Trail,
    pub memory: &'a mut Memory,
    pub log: &'a mut Log,
    /// Takes the place of the buffers and the images.
    pub world: Option<&'a mut dyn World>,
}

pub struct Machine<'a> {
    pub cx: Context<'a>,
    pub registers: Registers,
    pub who: Who,
    views: Vec<View>,
    /// By grain of workgroup memory.
    shared_marks: Vec<Mark>,
    order: Order,
    /// By block, the lanes that wait to run it.
    waiting: Vec<Vec<Lane>>,
    details: FxHashMap<(Site, Lane), Detail>,
    /// In a [`World`], whether a value was needed that other invocations or an image would have given.
    pub has_guessed: bool,
    /// Whether an unknown instruction was given a pointer into a buffer, and whether it stored there.
    pub blindness: Option<bool>,
    /// The instructions that ran, and the jumps back, over all lanes.
    pub steps: u64,
    pub repeats: u64,
}

impl<'a> Machine<'a> {
    /// `views` are those of the program's resources.
    pub fn new(cx: Context<'a>, views: Vec<View>, width: usize) -> Machine<'a> {
        let (program, shared) = (cx.program, &mut cx.memory.stores[SHARED]);
        shared.bytes = vec![0; program.shared_size as usize];
        shared.shadow = (cx.log.checks && width > 1)
            .then(|| Shadow::new(crate::code::Memory::Shared, shared.bytes.len(), program.grains[0]));
        let views: Vec<_> =
            [View { store: SHARED, size: program.shared_size, ..View::default() }].into_iter().chain(views).collect();
        let mut registers = Registers::new(program.slots as usize, width);
        program.constants.iter().for_each(|&(slot, value)| registers.fill(slot, 1, value));
        let firsts = (0u64..).zip(&views).skip(1).filter(|(_, view)| view.index == 0);
        for ((index, _), resource) in firsts.zip(&program.resources) {
            registers.fill(resource.slot, 1, (index << VIEW_SHIFT, 0));
        }
        let shared_marks = vec![0; program.shared_size.div_ceil(program.grains[0]) as usize];
        let (order, details, has_guessed, blindness, steps, repeats) = Default::default();
        let (who, waiting) = (Who::Vertices(0), vec![Vec::new(); program.blocks.len()]);
        Machine {
            cx,
            registers,
            who,
            views,
            shared_marks,
            order,
            waiting,
            details,
            has_guessed,
            blindness,
            steps,
            repeats,
        }
    }

    /// Runs these lanes, whose inputs are set, to their end.
    pub fn run(&mut self, lanes: &[Lane]) -> Result<(), Spent> {
        let program = self.cx.program;
        self.order.start_group(self.registers.width, program.subgroup_size);
        self.cx.memory.stores[SHARED].bytes.fill(0);
        self.shared_marks.fill(Flaw::Unwritten.at(0));
        for range in &program.zeroed {
            let grain = program.grains[0] as usize;
            self.shared_marks[range.start / grain..range.end.div_ceil(grain)].fill(0);
        }
        self.cx.log.meter.charge(self.shared_marks.len() as u64 / 16)?;
        program.prologue.iter().for_each(|step| self.step(step, lanes));
        let outcome = self.function(program.entry, lanes.to_vec());
        self.order.end_group();
        if outcome.is_err() {
            self.waiting.iter_mut().for_each(Vec::clear);
        }
        outcome.map(drop)
    }

    /// Returns the lanes that return.
    fn function(&mut self, entry: usize, mut lanes: Vec<Lane>) -> Result<Vec<Lane>, Spent> {
        let (mut index, mut pending, mut returned) = (entry, BinaryHeap::new(), Vec::new());
        loop {
            let (block, count) = (&self.cx.program.blocks[index], lanes.len() as u64);
            self.cx.log.meter.charge(block.weight * (count + STEP_COST))?;
            self.steps += block.weight * count;
            self.cx.trail.ran[index] = true;
            for step in &block.steps {
                let Action::Call(arguments, callee, results) = &step.action else {
                    self.step(step, &lanes);
                    continue;
                };
                self.copy(&lanes, arguments);
                lanes = self.function(*callee, lanes)?;
                self.copy(&lanes, results);
                if lanes.is_empty() {
                    break;
                }
            }
            let mut go = |machine: &mut Self, edge: &Edge, lanes: &[Lane]| {
                machine.copy(lanes, &edge.moves);
                machine.repeats += u64::from(edge.block <= index);
                if machine.waiting[edge.block].is_empty() {
                    pending.push(Reverse(edge.block));
                }
                machine.waiting[edge.block].extend_from_slice(lanes);
            };
            match &block.exit {
                _ if lanes.is_empty() => {}
                Exit::Jump(edge) => go(self, edge, &lanes),
                Exit::Choose(selector, cases, edges) => {
                    self.require_defined(block.sites[1], *selector, &lanes, "decides a branch");
                    let choose = |machine: &Self, lane: Lane| {
                        let value = machine.registers.get(*selector, lane).0;
                        cases.binary_search_by_key(&value, |case| case.0).map_or(0, |found| cases[found].1)
                    };
                    let mut rest = &lanes[..];
                    while let Some(&first) = rest.first() {
                        let edge = choose(self, first);
                        let (run, after) =
                            rest.split_at(1 + rest[1..].iter().take_while(|&&lane| choose(self, lane) == edge).count());
                        go(self, &edges[edge], run);
                        rest = after;
                    }
                }
                Exit::Return(moves) => {
                    self.copy(&lanes, moves);
                    returned.extend_from_slice(&lanes);
                }
                Exit::Kill => lanes.iter().for_each(|&lane| self.registers.set(self.cx.program.helper, lane, (1, 0))),
                Exit::Unreachable => self.unreachable(block.sites[1], lanes[0]),
            }
            let Some(Reverse(next)) = pending.pop() else {
                returned.sort();
                return Ok(returned);
            };
            lanes.clear();
            std::mem::swap(&mut lanes, &mut self.waiting[next]);
            lanes.sort();
            index = next;
        }
    }

    fn copy(&mut self, lanes: &[Lane], moves: &[(Slot, Slot)]) {
        moves.iter().for_each(|&(to, from)| self.registers.copy(lanes, to, from));
    }

    fn step(&mut self, &Step { site, ref action }: &Step, lanes: &[Lane]) {
        match action {
            Action::Scalar(scalar) => (scalar.kernel)(&mut self.registers, lanes, scalar),
            Action::Copy(moves) => self.copy(lanes, moves),
            Action::Read(moves) => self.read(site, moves, lanes),
            // Lanes that do not run are outside the variable's function.
            &Action::Forget(first, count) => self.registers.fill(first, count, (0, Flaw::Unwritten.at(site))),
            Action::Chain(chain) => self.chain(site, chain, lanes),
            Action::LoadOwn(pointer, slots) => self.load_own(site, *pointer, slots, lanes),
            Action::StoreOwn(pointer, slots) => self.store_own(site, *pointer, slots, lanes),
            Action::Load(access) => lanes.iter().for_each(|&lane| self.load(site, access, lane)),
            Action::Store(access) => lanes.iter().for_each(|&lane| self.store(site, access, lane, lanes)),
            Action::Atomic(atomic) => self.atomic(site, atomic, lanes),
            &Action::Length { to, block, offset, stride } => {
                for &lane in lanes {
                    let (pointer, mark) = self.registers.get(block, lane);
                    let size =
                        self.views.get((pointer >> VIEW_SHIFT) as usize).map_or(0, |view| match &self.cx.world {
                            Some(world) => world.sizes(view.variable)[1],
                            None => view.size,
                        });
                    self.registers.set(to, lane, (size.saturating_sub(offset) / stride, mark));
                }
            }
            Action::Image(step) => lanes.iter().for_each(|&lane| self.image(site, step, lane)),
            &Action::Barrier(scope, memories) => self.barrier(site, scope, memories, lanes),
            &Action::Gather { to, from, index } => self.gather(site, [to, from, index], lanes),
            Action::Fold(fold) => self.fold(fold, lanes),
            Action::Derivative { .. } => self.derivative(site, action, lanes),
            &Action::Watch(index, pair) => self.watch(index, pair, lanes),
            &Action::Guess { is_blind, stores } => {
                (self.has_guessed, self.blindness) = (true, self.blindness.max(is_blind.then_some(stores)))
            }
            Action::Call(..) => unreachable!("a block makes its own calls"),
        }
    }

    fn watch(&mut self, index: usize, pair: [Slot; 2], lanes: &[Lane]) {
        let (num, (seen, nearest)) = (self.cx.program.watches[index].num, &mut self.cx.trail.watched[index]);
        for &lane in lanes.iter().filter(|&&lane| self.registers.get(self.cx.program.helper, lane).0 == 0) {
            let [a, b] = pair.map(|slot| num.value(self.registers.get(slot, lane).0));
            *seen |= a.partial_cmp(&b).map_or(0, |order| 1 << (order as i8 + 1));
            if (a - b).abs() < (nearest[0] - nearest[1]).abs() {
                *nearest = [a, b];
            }
        }
    }

    #[inline]
    fn is_helper(&self, lane: Lane) -> bool {
        self.registers.get(self.cx.program.helper, lane).0 != 0
    }
}
