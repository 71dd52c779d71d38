//! What may change in a set of inputs, and to what.

use spvhone_interp::Comparison;
use spvhone_job::reflect::{Dim, Scalar};
use spvhone_job::{Field, Numeric, Value};

use super::draft::{Change, Draft, Knob};
use crate::inputs::fill::{Fill, Noise, convert, integer_range};
use crate::inputs::flags::State;
use crate::inputs::leaf::Role;
use crate::inputs::plan::Plan;
use crate::inputs::recipe::Recipe;
use crate::inputs::usage;
use crate::layout::field;

/// The values that are listed for a long array. No vector's width divides it.
const LISTED: u64 = 13;

/// A knob, with what the plain set has there.
#[derive(Clone)]
struct Open {
    knob: Knob,
    field: Field,
    role: Role,
    /// How many numbers it holds, unless that is open.
    count: Option<u64>,
    plain: Fill,
}

pub(super) struct Changes {
    open: Vec<Open>,
    /// Those that matter to the shader.
    states: Vec<State>,
    /// By index, the sampled images whose size is open, and whether they are cubes.
    extents: Vec<(usize, bool)>,
    has_specials: bool,
    noise: Noise,
    draws: u64,
}

fn open_knobs(recipe: &Recipe, plan: &Plan) -> Vec<Open> {
    let (mut open, given) =
        (Vec::new(), recipe.plan(&recipe.inputs).ok().filter(|_| usage::knows_lengths(&recipe.shader.words)));
    let mut add = |knob, field, role, count, plain| open.push(Open { knob, field, role, count, plain });
    for (b, block) in
        plan.blocks.iter().enumerate().filter(|(_, block)| block.binding.as_ref().is_none_or(|own| own.used))
    {
        for (l, leaf) in block.leaves.iter().enumerate().filter(|(_, leaf)| leaf.role != Role::Given) {
            add(Knob::Leaf(b, l), leaf.field, leaf.role, leaf.count, leaf.fill.clone());
        }
        let is_open = given.as_ref().is_some_and(|given| given.blocks[b].length.is_none());
        if let Some(length) = block.length.filter(|_| is_open) {
            add(Knob::Length(b), field(Scalar::Uint(32)), Role::Size, Some(1), Fill::integer(length));
        }
    }
    for (index, input) in
        plan.interface.inputs.iter().enumerate().filter(|(index, _)| !plan.varyings.contains_key(index))
    {
        let own = field(crate::inputs::fullscreen::scalar_of(input));
        add(
            Knob::Varying(index),
            own,
            Role::Data,
            None,
            if own.is_integer() { Fill::integer(0) } else { Fill::Floats(0.0, 1.0) },
        );
    }
    for (index, (texture, _)) in plan.textures.iter().enumerate().filter(|(_, (texture, _))| texture.is_open()) {
        add(Knob::Texture(index), texture.field(), Role::Data, None, Fill::Floats(0.05, 0.95));
    }
    for constant in plan.interface.spec_constants.iter().filter(|constant| !plan.spec.contains_key(&constant.id)) {
        let (own, is_flag) = (field(constant.scalar), constant.scalar == Scalar::Bool);
        let plain = Fill::Values(vec![own.decode(constant.value)]);
        add(
            Knob::Spec(constant.id),
            if is_flag { Field { bits: 1, ..own } } else { own },
            Role::Parameter,
            Some(1),
            plain,
        );
    }
    open
}

/// The nearest that a field holds, in few digits.
fn fitted(field: Field, value: f64) -> Value {
    let (least, limit) = integer_range(field);
    match field.is_integer() {
        true => Value::Int((value.round() as i128).clamp(least, limit - 1)),
        false => convert(Value::Float((value as f32).into()), field).unwrap_or(Value::Float(1.0)),
    }
}

fn range(field: Field, low: f64, high: f64) -> Fill {
    let short = |end: f64| if field.is_integer() { end } else { format!("{end:.5e}").parse().unwrap_or(end) };
    match [low, high].map(|end| convert(Value::Float(short(end)), field).unwrap_or(fitted(field, end))) {
        [Value::Int(low), Value::Int(high)] => Fill::Integers(low, high + 1),
        [low, high] if low.as_f64() < high.as_f64() => Fill::Floats(low.as_f64(), high.as_f64()),
        [only, _] => Fill::Values(vec![only]),
    }
}

impl Changes {
    pub fn new(recipe: &Recipe, plan: &Plan, has_samples: bool) -> Self {
        let mut states = plan.states_that_matter();
        states.retain(|&state| has_samples || state != State::Multisampled);
        let textures = plan.textures.iter().enumerate().filter(|(_, (own, _))| own.size.is_none() && own.is_filtered());
        let extents = textures.map(|(index, (own, _))| (index, own.ty.dim == Dim::DimCube)).collect();
        let has_specials = usage::knows_specials(&recipe.shader.words);
        Self {
            open: open_knobs(recipe, plan),
            states,
            extents,
            has_specials,
            noise: plan.noise.fork(u64::MAX - 1),
            draws: 0,
        }
    }

    fn unit(&mut self) -> f64 {
        self.draws += 1;
        self.noise.unit(self.draws)
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.unit() < share
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.unit() * end as f64) as usize
    }

    pub fn pick<'a, T>(&mut self, all: &'a [T]) -> Option<&'a T> {
        all.get(self.below(all.len()))
    }

    fn among<T: Copy, const N: usize>(&mut self, all: [T; N]) -> T {
        all[self.below(N)]
    }

    /// In hundredths, so that the flags stay short.
    fn between(&mut self, low: f64, high: f64) -> f64 {
        (100.0 * (low + (high - low) * self.unit())).round() / 100.0
    }

    /// A value for each number of a member, or a list that repeats through it.
    fn listed(&mut self, open: &Open, mut value: impl FnMut(&mut Self) -> f64) -> Fill {
        let count = open
            .count
            .map_or(LISTED, |count| (1..=count.min(16)).rfind(|&part| count.is_multiple_of(part)).unwrap_or(1));
        let count = if matches!(open.knob, Knob::Varying(_)) { 1 } else { count };
        Fill::Values((0..count).map(|_| fitted(open.field, value(self))).collect())
    }

    /// The changes of state for one of the broad sets, and of a fragment's floats.
    pub fn harmless(&mut self, round: usize) -> Vec<Change> {
        use State::*;
        let own: &[State] =
            [&[OtherFace, Repeat][..], &[Tilted, Mirror, Multisampled], &[OtherFace, Tilted, Border]][round];
        let states = self
            .states
            .iter()
            .filter(|state| own.contains(state) || [Painted, Depth, Mipmaps, Samples].contains(state));
        let floats = self.open.iter().filter(|open| matches!(open.knob, Knob::Varying(_)) && !open.field.is_integer());
        let (low, high) = [(0.0, 1.0), (-1.0, 1.0), (-2.0, 3.0)][round];
        states
            .map(|&state| Change::Enter(state))
            .chain(floats.map(|open| Change::Set(open.knob, Fill::Floats(low, high))))
            .collect()
    }

    /// A change to nearly everything. Sizes become ragged, then unequal multiples, then small.
    pub fn broad(&mut self, round: usize, plain: &Draft) -> Vec<Change> {
        let mut changes = self.harmless(round);
        changes.extend(
            plain.frame.map(|[width, height]| {
                Change::Frame([[width + 3, height - 1], [height, width], [width, height]][round])
            }),
        );
        // Once, they are unlike the frame and each other, with more levels and layers.
        for (turn, &(index, is_cube)) in (0..).zip(&self.extents).filter(|_| round == 2) {
            let width = [136, 40, 72][turn % 3];
            changes.push(Change::Extent(
                index,
                if is_cube { [32, 32, 2] } else { [width, 20 + 2 * (turn as u32 % 7), 7] },
            ));
        }
        let mut turn = 0;
        for open in self.open.clone() {
            let old = open.plain.first();
            let fill = match (open.knob, open.role, open.field.is_integer()) {
                (Knob::Spec(_), ..) if open.field.bits == 1 => {
                    Fill::integer(((old == 0.0) == (round == 0 || self.chance(0.5))).into())
                }
                (Knob::Spec(_), _, true) => self.listed(&open, |own| {
                    [old + 1.0, old / 2.0, own.among([old * 2.0, old - 1.0])][round].max(old.min(1.0))
                }),
                (Knob::Length(_), ..) if round > 0 => continue,
                (Knob::Length(_), ..) => Fill::integer((old * 0.75) as u64 | 1),
                (Knob::Varying(_), _, true) => self.listed(&open, |own| 1.0 + own.below(3 + 2 * round) as f64),
                (Knob::Varying(_) | Knob::Texture(_), ..) => continue,
                (_, Role::Size, _) => self.listed(&open, |_| {
                    turn += 1;
                    let sizes = [
                        old + [5.0, -3.0, 9.0, 1.0, -7.0][turn % 5],
                        old * [1.0, 2.0, 0.5, 3.0][turn % 4],
                        [3.0, 7.0, 2.0, 5.0, 1.0][turn % 5],
                    ];
                    sizes[round].max(1.0)
                }),
                // The others follow the frame.
                (_, Role::Parameter, true) if old == 0.0 => {
                    self.listed(&open, |own| (1 + own.below(7)) as f64 * [1.0, 4.0, 1.0][round])
                }
                (_, Role::Parameter, false) if old.abs() <= 1.0 => {
                    let (low, high) = [(0.1, 1.0), (0.1, 3.0), (-1.0, 1.0)][round];
                    self.listed(&open, |own| own.between(low, high))
                }
                (_, Role::Data, false) if round > 0 => {
                    [range(open.field, -1.0, 1.0), range(open.field, -6.0, 6.0)][round - 1].clone()
                }
                (_, Role::Data, true) if round == 2 => {
                    range(open.field, if open.field.numeric == Numeric::Sint { -2.0 } else { 0.0 }, 3.0)
                }
                _ => continue,
            };
            changes.push(Change::Set(open.knob, fill));
        }
        changes
    }

    /// A few changes, of which one may turn a comparison.
    pub fn towards(&mut self, target: Option<Comparison>, parent: &Draft) -> Vec<Change> {
        let mut changes =
            Vec::from_iter(target.filter(|_| self.chance(0.7)).and_then(|target| self.aim(target, parent)));
        for _ in 0..self.among([0, 0, 1, 2, 6]).max(usize::from(changes.is_empty())) {
            let (index, state) = (self.below(self.open.len() + 1), self.below(self.states.len()));
            changes.extend(match self.open.get(index).cloned() {
                Some(open) => Some(Change::Set(open.knob, self.anything(&open))),
                None => self.states.get(state).copied().map(Change::Enter),
            });
        }
        changes
    }

    /// Takes one of the two values for an input, if an input holds it, and moves that to the other or past it.
    fn aim(&mut self, Comparison { nearest, constant, is_float, .. }: Comparison, parent: &Draft) -> Option<Change> {
        let goal = constant.map_or_else(|| self.below(2), |(index, _)| index);
        let (from, to) = (nearest[1 - goal], Some(nearest[goal]).filter(|goal| goal.is_finite())?);
        let holds = |open: &&Open| {
            open.field.is_integer() != is_float && parent.fills.get(&open.knob).unwrap_or(&open.plain).may_give(from)
        };
        let likely: Vec<_> = self.open.iter().filter(holds).cloned().collect();
        let all = if likely.is_empty() || self.chance(0.25) { self.open.clone() } else { likely };
        let open = self.pick(&all)?.clone();
        let step = if open.field.is_integer() { 1.0 } else { (to - from).abs().max(to.abs() / 4.0).max(0.01) };
        let now = parent.fills.get(&open.knob).unwrap_or(&open.plain).first();
        let fill = match (open.count == Some(1), self.below(4)) {
            // A double does not hold every such constant.
            _ if let Some((_, bits)) =
                constant.filter(|_| open.field.is_integer() && open.field.bits == 64 && to.abs() > 1e15) =>
            {
                let Fill::Values(mut values) = self.listed(&open, |_| from) else { return None };
                values[0] = open.field.decode(bits);
                Fill::Values(values)
            }
            // The input is only a term of what is compared.
            (true, 0) => self.listed(&open, |own| now + own.among([1.0, -1.0]) * (to - from)),
            (false, 0) => range(open.field, to - 2.0 * step, to + 2.0 * step),
            (false, 1) => range(open.field, -3.0 * to.abs() - step, 3.0 * to.abs() + step),
            _ => self.listed(&open, |own| own.among([to, to, to + step, to - step, from])),
        };
        Some(Change::Set(open.knob, self.bounded(&open, fill)))
    }

    fn anything(&mut self, open: &Open) -> Fill {
        let (old, is_single) = (open.plain.first(), open.count.is_some_and(|count| count <= 4));
        let side = [4, 3].into_iter().find(|side| open.count.is_some_and(|count| count.is_multiple_of(side * side)));
        let (low, high) = self.among([
            (0.0, 1.0),
            (-1.0, 1.0),
            (-1.0, 0.0),
            (0.0, 0.1),
            (0.0, 4.0),
            (-4.0, 4.0),
            (-30.0, 30.0),
            (0.9, 1.0),
        ]);
        let fill = match (open.field.is_integer(), side, self.below(6)) {
            (true, ..) if is_single => self.listed(open, |own| {
                let ragged = 1.0 + own.below(2 * old.abs().min(1e6) as usize + 2) as f64;
                own.among([0.0, 1.0, 2.0, 3.0, -1.0, ragged, ragged, ragged])
            }),
            (true, _, 0) => Fill::Iota,
            (true, ..) => range(open.field, self.among([0.0, 0.0, -8.0]), self.among([1.0, 3.0, 15.0, 255.0, 1e5])),
            (false, _, 3) if self.has_specials && !matches!(open.knob, Knob::Varying(_) | Knob::Spec(_)) => {
                self.listed(open, |own| own.among([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.5, -0.25, 2.0]))
            }
            (false, Some(side), 0 | 1) => {
                Fill::Values((0..side * side).map(|at| Value::Float(f64::from(at % (side + 1) == 0))).collect())
            }
            (false, _, 2) => self.listed(open, |own| own.among([0.0, 1.0, 1.0, 0.5, -1.0])),
            (false, ..) if is_single => self.listed(open, |own| own.between(low, high)),
            (false, ..) => range(open.field, low, high),
        };
        self.bounded(open, fill)
    }

    /// Keeps what sets the size of a job or of a shader near what it was.
    fn bounded(&self, open: &Open, fill: Fill) -> Fill {
        let (value, old) = (fill.first(), open.plain.first().abs());
        match open.knob {
            Knob::Length(_) => Fill::integer(value.clamp(1.0, 4.0 * old) as u64),
            Knob::Spec(_) if open.field.is_integer() => {
                Fill::Values(vec![fitted(open.field, value.clamp(-16.0, 2.0 * old + 64.0))])
            }
            _ => fill,
        }
    }
}
