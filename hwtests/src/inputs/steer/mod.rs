//! Further sets of inputs, small ones, that vary whatever the user left open.
//!
//! The first few change everything at once, as far as the original stays sound: ragged and unequal sizes, offsets, other
//! spec constants, samplers and states. Then a search changes a few things at a time, towards the constants that the
//! shaders compare with, and keeps the sets on which a new block runs, a comparison comes out a new way, or the sides
//! differ. Each set is tried on the interpreter, and budgets count instructions, so every machine finds the same.

mod changes;
mod draft;

use std::collections::{BTreeMap, BTreeSet};

use spvhone_interp::{Comparison, Finding, Kind};

use super::assemble::Made;
use super::recipe::Recipe;
use changes::Changes;
use draft::{Change, Draft, Kitchen};

/// The sets of a comparison, the first included, unless a flag says otherwise.
const SETS: usize = 16;

/// The sets that change everything at once, and the most trials that each may take to find out what it cannot.
const BROAD_SETS: usize = 3;
const BROAD_TRIALS: usize = 24;

/// The instructions of one search: about two seconds in a release build.
const FUEL: u64 = 200_000_000;

/// The trials in a row that may find nothing new: once every block has run, and before.
const PATIENCE: [usize; 2] = [40, 250];

/// After so many sets on which the sides differ, the device is sure to see one.
const WITNESSES: usize = 3;

/// A side, then a block or a comparison in it.
type Place = (usize, u32, u32);

/// What the interpreter saw of one set.
#[derive(Clone, Default)]
pub(crate) struct Observed {
    /// The blocks that ran, and how many of all sides did not.
    pub ran: BTreeSet<(usize, u32)>,
    pub missed: BTreeSet<(usize, u32)>,
    /// Each with its side in place of its shader.
    pub comparisons: Vec<Comparison>,
    /// Of the original.
    pub findings: Vec<Finding>,
    /// How much its outputs say: 0 if it wrote no number, 1 if all are the same, and else 2.
    pub worth: u8,
    /// Whether a side gives other outputs than the original, or has a fault of its own.
    pub differs: bool,
    pub has_ended: bool,
    pub cost: u64,
}

impl Observed {
    /// A block has the outcome 0, and a comparison 1, 2 or 4.
    fn features(&self) -> impl Iterator<Item = (Place, u8)> {
        let outcomes = self
            .comparisons
            .iter()
            .flat_map(|own| [1, 2, 4].into_iter().filter(|bit| own.seen & bit != 0).map(|bit| (own.place, bit)));
        let worth = (0..self.worth).map(|level| ((usize::MAX, level.into(), 0), 0));
        self.ran.iter().map(|&(side, label)| ((side, label, 0), 0)).chain(outcomes).chain(worth)
    }

    fn flaws(&self) -> impl Iterator<Item = (Kind, [u32; 2])> {
        let counts = |finding: &&Finding| finding.is_error || matches!(finding.kind, Kind::OutOfBounds | Kind::Domain);
        self.findings.iter().filter(counts).map(|finding| (finding.kind, finding.place.1))
    }
}

/// What a search found.
#[derive(Default)]
pub(crate) struct Steered {
    pub sets: Vec<Made>,
    /// Faults of the original on sets that were left out for that, each with its flags.
    pub suspicions: Vec<(Finding, Vec<String>)>,
}

struct Search<'a> {
    kitchen: Kitchen<'a>,
    /// `None` if the interpreter cannot run the set.
    observe: &'a mut dyn FnMut(&Made) -> Option<Observed>,
    spent: u64,
    /// The faults that even the plain set has.
    tolerated: BTreeSet<(Kind, [u32; 2])>,
    /// Every draft that found something, or came nearer to it.
    pool: Vec<(Draft, Observed)>,
    seen: BTreeSet<(Place, u8)>,
    /// For each comparison, its nearest miss and the draft in the pool that made it.
    nearest: BTreeMap<Place, (Comparison, usize)>,
    suspicions: Vec<(Finding, Vec<String>)>,
}

/// `has_samples` says whether a side can tell a multisampled target.
pub(crate) fn steer(recipe: &Recipe, has_samples: bool, observe: &mut dyn FnMut(&Made) -> Option<Observed>) -> Steered {
    let room = recipe.inputs.sets.map_or(SETS, usize::from) - 1;
    let (spent, tolerated, pool, seen, nearest, suspicions) = Default::default();
    let mut search =
        Search { kitchen: Kitchen::new(recipe), observe, spent, tolerated, pool, seen, nearest, suspicions };
    let Some((plain, observed)) = (room > 0).then(|| search.plain()).flatten() else { return Steered::default() };
    let Some(plan) = search.kitchen.plan(&plain) else { return Steered::default() };
    let mut changes = Changes::new(recipe, &plan, has_samples);
    let drafts = match observed {
        Some(observed) => search.explore(plain, observed, &mut changes, room),
        // Nothing says which changes keep the shader sound, so only those that cannot harm are made.
        None => (0..BROAD_SETS).map(|round| plain.with(&changes.harmless(round))).collect(),
    };
    let mut flags = BTreeSet::new();
    let sets =
        drafts.iter().filter_map(|draft| search.kitchen.make(draft)).filter(|made| flags.insert(made.flags.clone()));
    Steered { sets: sets.take(room).collect(), suspicions: search.suspicions }
}

impl Search<'_> {
    fn is_spent(&self) -> bool {
        self.spent + self.kitchen.spent > FUEL || crate::isolate::interrupted()
    }

    fn try_out(&mut self, made: Made) -> Option<(Observed, Vec<String>)> {
        let observed = (self.observe)(&made)?;
        self.spent += observed.cost;
        let Observed { ran, findings, worth, cost, .. } = &observed;
        log::debug!(
            "{} blocks, worth {worth}, cost {cost}, {:?}: {}",
            ran.len(),
            findings.first().map(|first| first.kind),
            made.flags.join(" ")
        );
        Some((observed, made.flags))
    }

    /// The first size at which the original is sound and runs whole, or else the best.
    fn plain(&mut self) -> Option<(Draft, Option<Observed>)> {
        let mut best = None::<(Draft, Option<Observed>)>;
        let rank = |observed: &Observed| {
            (observed.flaws().count(), observed.worth == 0, !observed.has_ended || observed.cost > FUEL / 200)
        };
        for size in self.kitchen.sizes() {
            let Some(draft) = self.kitchen.start(size) else { continue };
            let Some(made) = self.kitchen.make(&draft) else { continue };
            let Some((observed, _)) = self.try_out(made) else { return best.or(Some((draft, None))) };
            let (own, known) = (rank(&observed), best.as_ref().and_then(|best| best.1.as_ref()));
            if known.is_none_or(|known| {
                (own, own.2.then_some(observed.cost)) < (rank(known), rank(known).2.then_some(known.cost))
            }) {
                best = Some((draft, Some(observed)));
            }
            if own == (0, false, false) || self.is_spent() {
                break;
            }
        }
        best
    }

    /// What a draft gives, if the original stays sound on it.
    fn sound(&mut self, draft: &Draft) -> Option<Observed> {
        let (observed, flags) = self.kitchen.make(draft).and_then(|made| self.try_out(made))?;
        let Some(flaw) = observed.flaws().find(|flaw| !self.tolerated.contains(flaw)) else {
            return (observed.has_ended || !self.pool[0].1.has_ended).then_some(observed);
        };
        // An index or a divisor that goes wrong says only that the shader does not expect such inputs.
        let is_new = |known: &[(Finding, _)]| known.iter().all(|(known, _)| (known.kind, known.place.1) != flaw);
        let has_new_code = observed.features().any(|feature| feature.1 == 0 && !self.seen.contains(&feature));
        let is_telling = |own: &&Finding| {
            own.kind == Kind::Barrier
                || has_new_code && (own.kind == Kind::Race || own.message.contains("before it is written"))
        };
        let first = observed.findings.iter().find(|finding| (finding.kind, finding.place.1) == flaw).filter(is_telling);
        self.suspicions.extend(first.filter(|_| is_new(&self.suspicions)).map(|finding| (finding.clone(), flags)));
        None
    }

    /// Returns whether it found something new.
    fn keep(&mut self, draft: Draft, observed: Observed) -> bool {
        let (known, index, mut is_nearer) = (self.seen.len(), self.pool.len(), false);
        // What leaves no output proves nothing, but it may be a step on the way.
        self.seen.extend(observed.features().filter(|_| observed.worth > 0));
        let distance = |comparison: &Comparison| (comparison.nearest[0] - comparison.nearest[1]).abs();
        for comparison in &observed.comparisons {
            if self.nearest.get(&comparison.place).is_none_or(|(best, _)| distance(comparison) < 0.9 * distance(best)) {
                self.nearest.insert(comparison.place, (*comparison, index));
                is_nearer = true;
            }
        }
        let is_new = self.seen.len() > known;
        if is_new || is_nearer || observed.differs || index <= BROAD_SETS {
            self.pool.push((draft, observed));
        }
        is_new
    }

    /// Makes as many of the changes as leave the original sound and busy.
    fn broaden(&mut self, plain: usize, changes: Vec<Change>) -> (Draft, Observed) {
        let (mut best, mut parts, mut trials) = (self.pool[plain].clone(), vec![&changes[..]], 0);
        let (worth, blocks) = (best.1.worth, best.1.ran.len());
        while let Some(part) = parts.pop().filter(|_| trials < BROAD_TRIALS && (trials == 0 || !self.is_spent())) {
            let draft = best.0.with(part);
            trials += 1;
            match self.sound(&draft).filter(|observed| observed.worth >= worth && 5 * observed.ran.len() >= 3 * blocks)
            {
                Some(observed) => best = (draft, observed),
                None if part.len() > 1 => parts.extend([&part[part.len() / 2..], &part[..part.len() / 2]]),
                None => {}
            }
        }
        best
    }

    fn explore(&mut self, plain: Draft, observed: Observed, changes: &mut Changes, room: usize) -> Vec<Draft> {
        self.tolerated = observed.flaws().collect();
        self.keep(plain, observed);
        for round in 0..BROAD_SETS {
            let (draft, observed) = if self.is_spent() && round > 0 {
                self.pool[0].clone()
            } else {
                self.broaden(0, changes.broad(round, &self.pool[0].0))
            };
            self.keep(draft, observed);
        }
        let mut idle = 0;
        while !self.is_spent() && self.pool.iter().filter(|(_, own)| own.differs).count() < WITNESSES {
            let has_run = |&(side, label): &(usize, u32)| self.seen.contains(&((side, label, 0), 0));
            let is_covered = self.pool.iter().all(|(_, own)| own.missed.iter().all(has_run))
                && self.pool.iter().any(|(_, own)| own.worth == 2);
            if idle > PATIENCE[usize::from(!is_covered)] {
                break;
            }
            // A float is seldom equal to anything but a constant.
            let outcomes =
                |own: &Comparison| if own.is_float && own.constant.is_none() { &[1, 4][..] } else { &[1, 2, 4] };
            let open = self
                .nearest
                .values()
                .filter(|(own, _)| outcomes(own).iter().any(|&bit| !self.seen.contains(&(own.place, bit))));
            let target = changes.pick(&Vec::from_iter(open)).copied().copied();
            let parent = target
                .filter(|_| changes.chance(0.7))
                .map_or_else(|| changes.below(self.pool.len()), |(_, parent)| parent);
            let draft = self.pool[parent]
                .0
                .with(&changes.towards(target.map(|(comparison, _)| comparison), &self.pool[parent].0));
            let is_new = self.sound(&draft).is_some_and(|observed| self.keep(draft, observed));
            idle = if is_new { 0 } else { idle + 1 };
        }
        self.choose(room)
    }

    /// Those on which the sides differ, the broad ones, and then those that add most.
    fn choose(&self, room: usize) -> Vec<Draft> {
        let differing = (0..self.pool.len()).filter(|&index| self.pool[index].1.differs);
        let mut chosen: Vec<_> = differing.take(WITNESSES).chain(1..=BROAD_SETS).collect();
        let mut covered: BTreeSet<_> = chosen.iter().flat_map(|&index| self.pool[index].1.features()).collect();
        while chosen.len() < room {
            let gain = |own: &Observed| {
                own.features()
                    .filter(|feature| !covered.contains(feature))
                    .map(|feature| if feature.1 == 0 { 16 } else { 1 })
                    .sum::<usize>()
            };
            let gains = self
                .pool
                .iter()
                .enumerate()
                .filter(|(_, (_, own))| own.worth > 0)
                .map(|(index, (_, own))| (gain(own), index));
            let Some((1.., best)) = gains.max() else { break };
            covered.extend(self.pool[best].1.features());
            chosen.push(best);
        }
        chosen.into_iter().map(|index| self.pool[index].0.clone()).collect()
    }
}
