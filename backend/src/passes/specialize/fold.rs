//! Folds what is computed from specialization constants, as far as those that are fixed decide it.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirv::Decoration;

use crate::grammar::Op;
use crate::ir::{Id, Lanes, Lits, Module, Shape};
use crate::rules::eval::{Value, evaluate_in};

/// The lanes of a scalar or a vector, of which some may be open.
type Known = SmallVec<[Option<u64>; 4]>;

/// How many inserts a search looks through.
const MAX_CHAIN: usize = 256;

/// Takes the globals in their order.
#[derive(Default)]
pub struct Folder {
    known: FxHashMap<Id, Known>,
}

impl Folder {
    pub fn fold(&mut self, m: &mut Module, global: Id) {
        let is_fixed = |m: &Module| m.args(global).all(|part| m.is_constant(part));
        let is_plain = |kind| matches!(kind, Some(Decoration::RelaxedPrecision | Decoration::NoContraction));
        match m.op(global) {
            Op::SpecConstantComposite if is_fixed(m) => m.set_op(global, Op::ConstantComposite),
            Op::SpecConstantCompositeReplicateEXT if is_fixed(m) => m.set_op(global, Op::ConstantCompositeReplicateEXT),
            Op::SpecConstantComposite if m.shape_of(global).is_some() => {
                self.known.insert(global, m.args(global).flat_map(|part| self.lanes(m, part)).collect());
            }
            Op::SpecConstantOp if m.decorations(global).iter().all(|found| is_plain(found.kind())) => {
                // It keeps its id: types that differ only by naming it and an equal constant must stay apart.
                if let Some(constant) = self.operation(m, global) {
                    m.rewrite(global, m.op(constant), &m.arg_list(constant), &Lits::from_slice(m.lits(constant)));
                }
            }
            _ => {}
        }
    }

    /// Folds the functions' reads of the fixed lanes of vectors that are partly open.
    pub fn fold_reads(m: &mut Module) {
        let mut folder = Folder::default();
        m.globals.clone().into_iter().for_each(|global| folder.fold(m, global));
        for read in m.find(|inst| m.op(inst) == Op::CompositeExtract) {
            let lane = m.lits(read).first().and_then(|&lane| *folder.known.get(&m.arg(read, 0))?.get(lane as usize)?);
            if let Some(bits) = lane {
                let constant = m.constant(m.ty(read), bits);
                m.replace(read, constant);
            }
        }
    }

    fn lanes(&self, m: &Module, value: Id) -> Known {
        let open = || smallvec![None; m.shape_of(value).map_or(1, |shape| shape.lanes)];
        let fixed = m.lanes(value).map(|lanes| lanes.into_iter().map(Some).collect());
        fixed.or_else(|| self.known.get(&value).cloned()).unwrap_or_else(open)
    }

    /// The constant that an operation equals, if it is decided.
    fn operation(&mut self, m: &mut Module, operation: Id) -> Option<Id> {
        let (op, ty, args) = (inner_op(m, operation)?, m.ty(operation), m.arg_list(operation));
        let lits = Lits::from_slice(&m.lits(operation)[1..]);
        let (source, lane) = match (op, &args[..]) {
            (Op::CompositeExtract, &[whole]) => part(m, whole, &lits)?,
            (Op::Select, &[condition, yes, no]) if m.splat(condition).is_some() => {
                (if m.splat(condition) == Some(0) { no } else { yes }, None)
            }
            _ => (Id::NONE, None),
        };
        if lane.is_none() && m.is_constant(source) {
            return Some(source);
        }
        let shape = m.shape(ty).filter(|_| !m.is_storage_only(ty))?;
        let mut all: Known = args.iter().flat_map(|&arg| self.lanes(m, arg)).collect();
        let lanes: Known = match (op, lane) {
            (_, Some(lane)) => smallvec![*self.lanes(m, source).get(lane as usize)?],
            _ if source.is_some() => self.lanes(m, source),
            (Op::VectorShuffle, _) => lits.iter().map(|&lane| *all.get(lane as usize)?).collect(),
            (Op::CompositeInsert, _) => {
                let inserted = all.remove(0);
                *all.get_mut(*lits.first()? as usize)? = inserted;
                all
            }
            _ => (0..shape.lanes).map(|lane| self.lane(m, op, shape, &args, lane)).collect(),
        };
        let fixed: Option<Lanes> = lanes.iter().copied().collect();
        self.known.insert(operation, lanes);
        Some(m.constant_lanes(ty, &fixed.filter(|lanes| lanes.len() == shape.lanes)?))
    }

    /// One lane of an operation that works on each by itself.
    fn lane(&self, m: &Module, op: Op, shape: Shape, args: &[Id], lane: usize) -> Option<u64> {
        let of = |&arg: &Id| match self.lanes(m, arg)[..] {
            [only] => only,
            ref lanes => *lanes.get(lane)?,
        };
        let bits: Known = args.iter().map(of).collect();
        match (op, &bits[..]) {
            (Op::Select, &[Some(condition), yes, no]) => {
                if condition != 0 {
                    yes
                } else {
                    no
                }
            }
            (Op::IMul | Op::BitwiseAnd | Op::LogicalAnd, bits) if bits.contains(&Some(0)) => Some(0),
            (Op::LogicalOr, bits) if bits.contains(&Some(1)) => Some(1),
            _ => {
                let operand = |(&arg, &bits): (&Id, &Option<u64>)| {
                    Some(Value { scalar: m.shape_of(arg)?.scalar, lanes: smallvec![bits?] })
                };
                let operands: SmallVec<[Value; 3]> = args.iter().zip(&bits).map(operand).collect::<Option<_>>()?;
                Some(evaluate_in(m, op, Shape { lanes: 1, ..shape }, &operands, &[])?.lanes[0])
            }
        }
    }
}

fn inner_op(m: &Module, operation: Id) -> Option<Op> {
    Op::core(*m.lits(operation).first().filter(|_| m.op(operation) == Op::SpecConstantOp)?).map(|(op, _)| op)
}

/// The global that holds a part of a composite, and the lane of that if the part is in a vector.
fn part(m: &mut Module, mut whole: Id, mut path: &[u32]) -> Option<(Id, Option<u32>)> {
    for _ in 0..MAX_CHAIN {
        let Some((&index, rest)) = path.split_first() else { return Some((whole, None)) };
        let inserted = m.lits(whole).get(1..).filter(|_| inner_op(m, whole) == Some(Op::CompositeInsert));
        (whole, path) = match inserted {
            _ if m.shape_of(whole).is_some() && !m.is_constant(whole) => return Some((whole, Some(index))),
            Some(place) if place.iter().zip(path).any(|(a, b)| a != b) => (m.arg(whole, 1), path),
            Some(place) => (m.arg(whole, 0), path.strip_prefix(place)?),
            None => (m.constant_part(whole, index)?, rest),
        };
    }
    None
}
