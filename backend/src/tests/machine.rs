//! Runs a function of the IR with the oracle's arithmetic.

use super::oracle;
use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar, Table, Ty};

/// A loop that repeats more often is taken never to end. One with a counter of 8 bits really does not.
const MAX_REPEATS: u32 = 260;

/// A value. A pointer is the value behind it, as all memory here is constant.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Val {
    #[default]
    Undefined,
    Bits(u64),
    Parts(Vec<Val>),
}

impl Val {
    pub fn bits(&self) -> Option<u64> {
        if let Val::Bits(bits) = self { Some(*bits) } else { None }
    }

    /// Whether an optimizer may give `other` in place of this.
    pub fn allows(&self, other: &Val) -> bool {
        match self {
            Val::Undefined => true,
            Val::Bits(_) => self == other,
            Val::Parts(parts) => parts.iter().enumerate().all(|(index, part)| part.allows(&other.part(index))),
        }
    }

    /// A scalar stands for itself in every lane.
    fn part(&self, index: usize) -> Val {
        if let Val::Parts(parts) = self { parts.get(index).cloned().unwrap_or_default() } else { self.clone() }
    }

    fn at(&self, index: &Val) -> Val {
        index.bits().map_or(Val::Undefined, |index| self.part(index as usize))
    }
}

enum Leave {
    Jump(Id, Vec<Val>),
    Return(Val),
}

pub struct Machine<'m> {
    m: &'m Module,
    values: Table<Val>,
    /// Each scalar that the last run computed.
    pub trace: Vec<(Id, u64)>,
    /// How often the last run went round a loop.
    pub repeats: u32,
}

impl<'m> Machine<'m> {
    pub fn new(m: &'m Module) -> Self {
        let mut machine = Machine { m, values: m.table(), trace: Vec::new(), repeats: 0 };
        for &global in m.globals.iter().filter(|&&global| m.ty(global).is_some()) {
            machine.values[global] = machine.compute(global);
        }
        machine
    }

    /// `None` if it never ends, or branches on what is undefined.
    pub fn run(&mut self, inputs: &[Val]) -> Option<Val> {
        self.trace.clear();
        self.repeats = 0;
        match self.region(self.m.body(self.m.functions[0]), inputs.to_vec())? {
            Leave::Return(value) => Some(value),
            Leave::Jump(..) => panic!("a jump leaves the function"),
        }
    }

    pub fn ran_for_ever(&self) -> bool {
        self.repeats > MAX_REPEATS
    }

    fn set(&mut self, id: Id, value: Val) {
        if let Val::Bits(bits) = value {
            self.trace.push((id, bits));
        }
        self.values[id] = value;
    }

    fn bind(&mut self, label: Id, values: Vec<Val>) {
        self.m.params(label).iter().zip(values).for_each(|(&param, value)| self.set(param, value));
    }

    fn passed(&self, edge: Id) -> Vec<Val> {
        self.m.edge_args(edge).iter().map(|&arg| self.values[arg].clone()).collect()
    }

    fn region(&mut self, region: Id, arguments: Vec<Val>) -> Option<Leave> {
        let m = self.m;
        self.bind(region, arguments);
        for inst in m.insts(region) {
            let first = &self.values[m.arg(inst, 0)];
            let mut leave = match m.op(inst) {
                Op::ReturnValue => return Some(Leave::Return(first.clone())),
                op @ (Op::JumpIf | Op::JumpUnless) if (first.bits()? == 1) != (op == Op::JumpIf) => continue,
                Op::Jump | Op::JumpIf | Op::JumpUnless => return Some(Leave::Jump(m.target(inst), self.passed(inst))),
                Op::If => self.region(m.arms(inst)[1 - first.bits()? as usize], Vec::new())?,
                Op::Block | Op::Loop => self.region(m.body(inst), self.passed(inst))?,
                _ => {
                    self.set(inst, self.compute(inst));
                    continue;
                }
            };
            loop {
                match leave {
                    Leave::Jump(target, values) if target == inst => break self.bind(inst, values),
                    Leave::Jump(target, values) if target == m.body(inst) => {
                        self.repeats += 1;
                        leave = (!self.ran_for_ever()).then(|| self.region(target, values))??;
                    }
                    _ => return Some(leave),
                }
            }
        }
        panic!("a region has no terminator")
    }

    fn compute(&self, inst: Id) -> Val {
        let m = self.m;
        let (op, ty, lits) = (m.op(inst), m.ty(inst), m.lits(inst));
        let arg = |index| &self.values[m.arg(inst, index)];
        let each = |part: &dyn Fn(usize) -> Val| match m.length(ty) {
            Some(length) => Val::Parts((0..length as usize).map(part).collect()),
            None => part(0),
        };
        match op {
            Op::Undef => Val::Undefined,
            Op::ConstantTrue | Op::ConstantFalse => Val::Bits((op == Op::ConstantTrue).into()),
            Op::ConstantNull => each(&|_| Val::Bits(0)),
            Op::Constant => {
                let bits = lits.iter().rfold(0, |high, &low| high << 32 | u64::from(low));
                Val::Bits(bits & m.scalar(ty).unwrap().mask())
            }
            Op::CopyObject | Op::CopyLogical | Op::Variable | Op::Load => arg(0).clone(),
            Op::AccessChain => (1..m.arg_count(inst)).fold(arg(0).clone(), |whole, index| whole.at(arg(index))),
            Op::CompositeConstruct if m.op(ty) == Op::TypeVector => Val::Parts(self.lanes(inst)),
            Op::CompositeConstruct | Op::ConstantComposite => each(&|index| arg(index).clone()),
            Op::CompositeConstructReplicateEXT => each(&|_| arg(0).clone()),
            Op::CompositeExtract => lits.iter().fold(arg(0).clone(), |whole, &index| whole.part(index as usize)),
            Op::CompositeInsert => self.inserted(ty, arg(1), lits, arg(0)),
            Op::VectorExtractDynamic => arg(0).at(arg(1)),
            Op::VectorInsertDynamic => match arg(2).bits().filter(|&lane| Some(lane) < m.length(ty)) {
                Some(lane) => self.inserted(ty, arg(0), &[lane as u32], arg(1)),
                None => Val::Undefined,
            },
            Op::VectorShuffle => each(&|lane| self.lanes(inst).get(lits[lane] as usize).cloned().unwrap_or_default()),
            Op::Select => each(&|lane| match arg(0).part(lane).bits() {
                Some(condition) => arg(2 - condition as usize).part(lane),
                None => Val::Undefined,
            }),
            Op::Bitcast => {
                let [from, to] = [m.arg(inst, 0), inst].map(|id| m.shape_of(id).unwrap().scalar.width() as usize / 8);
                let byte = |at: usize| Some(arg(0).part(at / from).bits()?.to_le_bytes()[at % from]);
                let lane = |lane: usize| (0..to).map(|k| Some(u64::from(byte(lane * to + k)?) << (8 * k))).sum();
                each(&|index| Option::map_or(lane(index), Val::Undefined, Val::Bits))
            }
            Op::UMulExtended => {
                let product = arg(0).bits().zip(arg(1).bits()).map(|(a, b)| a * b);
                each(&|half| product.map_or(Val::Undefined, |product| Val::Bits(product >> (32 * half) & 0xffff_ffff)))
            }
            _ => {
                let scalar = |id: Id| -> Scalar { m.scalar(m.lane_type(m.ty(id))).unwrap() };
                let (from, to, count) = (scalar(m.arg(inst, 0)), scalar(inst), m.arg_count(inst));
                each(&|lane| {
                    let mut operands = [0; 4];
                    for (index, operand) in operands[..count].iter_mut().enumerate() {
                        let Val::Bits(bits) = arg(index).part(lane) else { return Val::Undefined };
                        *operand = bits;
                    }
                    oracle::lane(op, from, to, &operands[..count]).map_or(Val::Undefined, Val::Bits)
                })
            }
        }
    }

    /// The lanes of all operands in a row.
    fn lanes(&self, inst: Id) -> Vec<Val> {
        let lanes = |arg: Id| (0..self.m.shape_of(arg).unwrap().lanes).map(move |lane| self.values[arg].part(lane));
        self.m.args(inst).flat_map(lanes).collect()
    }

    fn inserted(&self, ty: Ty, whole: &Val, path: &[u32], new: &Val) -> Val {
        let Some((&at, rest)) = path.split_first() else { return new.clone() };
        let part = |index: u64| match whole.part(index as usize) {
            old if index == at.into() => self.inserted(self.m.element(ty, index), &old, rest, new),
            old => old,
        };
        Val::Parts((0..self.m.length(ty).unwrap()).map(part).collect())
    }
}
