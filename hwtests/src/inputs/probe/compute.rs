//! Instructions that make values from values.

use std::rc::Rc;

use spirv::{GlslStd450Op as Glsl, Op};
use spvhone_job::integer;

use super::program::Instruction;
use super::{Fault, Machine, Value, ops};

type LaneOp<'f> = &'f dyn Fn([u64; 3]) -> Option<Result<u64, Fault>>;

impl<'a> Machine<'a> {
    pub(super) fn compute(&mut self, instruction: &Instruction) -> Value<'a> {
        self.exactly(instruction).unwrap_or_else(|| self.guess(instruction))
    }

    fn exactly(&mut self, &Instruction { op, ty, id, args }: &Instruction) -> Option<Value<'a>> {
        let to = self.program.kinds[id as usize];
        match (op, args) {
            (Op::Undef | Op::ControlBarrier | Op::MemoryBarrier, _) => Some(self.value(ty)),
            (Op::CopyObject | Op::CopyLogical | Op::SampledImage | Op::Image, &[source, ..]) => {
                Some(self.value(source))
            }
            (Op::CompositeExtract, &[whole, ref path @ ..]) => Some(self.value(whole).at(path)),
            (Op::CompositeInsert, &[part, whole, ref path @ ..]) => {
                Some(self.value(whole).with(path, self.value(part)))
            }
            (Op::VectorExtractDynamic, &[whole, index]) => {
                let index = self.index(index, self.value(whole).parts().len() as u64);
                Some(self.value(whole).at(&[index]))
            }
            (Op::VectorInsertDynamic, &[whole, part, index]) => {
                let index = self.index(index, self.value(whole).parts().len() as u64);
                Some(self.value(whole).with(&[index], self.value(part)))
            }
            (Op::CompositeConstruct, _) if args.len() == self.value(ty).parts().len() => {
                Some(Value::list(args.iter().map(|&part| self.value(part))))
            }
            (Op::CompositeConstruct, _) => {
                Some(Value::list(args.iter().flat_map(|&part| self.value(part).parts().to_vec())))
            }
            (Op::VectorShuffle, &[a, b, ref picks @ ..]) => {
                let both = Value::list([self.value(a).parts(), self.value(b).parts()].concat());
                Some(Value::list(picks.iter().map(|&pick| both.at(&[pick]))))
            }
            (Op::Select, &[condition, yes, no]) => match self.value(condition) {
                Value::Lane(condition) => Some(self.value(if condition != 0 { yes } else { no })),
                _ => self.lanewise(args, &|[condition, yes, no]| Some(Ok(if condition != 0 { yes } else { no }))),
            },
            (Op::Bitcast, &[source]) if self.program.kinds[source as usize].bits != to.bits => {
                let (from, source) = (self.program.kinds[source as usize].bits, self.value(source));
                let bytes = source
                    .parts()
                    .iter()
                    .flat_map(|lane| lane.bits().to_le_bytes().into_iter().take(from as usize / 8));
                let bytes: Vec<_> = bytes.collect();
                let mut lanes =
                    bytes.chunks((to.bits as usize / 8).max(1)).map(|lane| Value::Lane(integer::from_le_bytes(lane)));
                if lanes.len() == 1 { lanes.next() } else { Some(Value::list(lanes)) }
            }
            (Op::IAddCarry, &[a, b]) if let (Value::Lane(x), Value::Lane(y)) = (self.value(a), self.value(b)) => {
                let sum = self.program.kinds[a as usize].wrap(x.wrapping_add(y));
                Some(Value::list([sum, (sum < x).into()].map(Value::Lane)))
            }
            (Op::Any, &[all]) => Some(Value::Lane(self.value(all).parts().iter().any(|part| part.bits() != 0).into())),
            (Op::All, &[all]) => Some(Value::Lane(self.value(all).parts().iter().all(|part| part.bits() != 0).into())),
            (Op::Dot, &[a, b]) => {
                Some(Value::Lane(to.encode(self.reals(a).iter().zip(self.reals(b)).map(|(a, b)| a * b).sum())))
            }
            (Op::ExtInst, &[_, op, ref args @ ..]) => {
                let (op, from) = (Glsl::from_u32(op)?, *self.program.kinds.get(*args.first()? as usize)?);
                if !matches!(op, Glsl::Length | Glsl::Distance | Glsl::Normalize) {
                    return self.lanewise(args, &|lanes| ops::extended(op, from, lanes));
                }
                let mut vector = self.reals(args[0]);
                vector.iter_mut().zip(args.get(1).map_or(Vec::new(), |&b| self.reals(b))).for_each(|(a, b)| *a -= b);
                let length = vector.iter().map(|lane| lane * lane).sum::<f64>().sqrt();
                match op {
                    Glsl::Normalize => self.lanewise(args, &|[a, ..]| Some(Ok(to.encode(to.real(a) / length)))),
                    _ => Some(Value::Lane(to.encode(length))),
                }
            }
            _ => {
                let from = *self.program.kinds.get(*args.first()? as usize)?;
                self.lanewise(args, &|lanes| ops::core(op, to, from, lanes))
            }
        }
    }

    fn reals(&self, id: u32) -> Vec<f64> {
        self.value(id).parts().iter().map(|lane| self.program.kinds[id as usize].real(lane.bits())).collect()
    }

    fn lanewise(&mut self, args: &[u32], op: LaneOp) -> Option<Value<'a>> {
        let operand = |index: usize| self.value(args.get(index).copied().unwrap_or(0));
        self.each_lane([&operand(0), &operand(1), &operand(2)], op)
    }

    /// A scalar operand stands in every lane.
    fn each_lane(&mut self, [a, b, c]: [&Value<'a>; 3], op: LaneOp) -> Option<Value<'a>> {
        let Value::List(parts) = a else {
            let result = op([a.bits(), b.bits(), c.bits()])?;
            return Some(Value::Lane(result.inspect_err(|&fault| self.fault(fault)).unwrap_or(0)));
        };
        let lanes = parts.iter().enumerate().map(|(lane, a)| {
            let (b, c) = (b.parts(), c.parts());
            self.each_lane([a, b.get(lane).or(b.first())?, c.get(lane).or(c.first())?], op)
        });
        Some(Value::List(Rc::new(lanes.collect::<Option<_>>()?)))
    }

    /// An operand of the result's type, as suits a subgroup operation, or else a harmless constant.
    pub(super) fn guess(&mut self, &Instruction { ty, id, args, .. }: &Instruction) -> Value<'a> {
        self.trace.guessed = true;
        let alike = args.iter().rfind(|&&arg| ty != 0 && self.program.types.get(arg as usize) == Some(&ty));
        alike.map(|&operand| self.value(operand)).unwrap_or_else(|| self.harmless(ty, id))
    }

    /// One half in every float, and zero in every integer.
    pub(super) fn harmless(&mut self, ty: u32, id: u32) -> Value<'a> {
        let (kind, zero) = (self.program.kinds[id as usize], self.value(ty));
        let lane = if kind.float { kind.encode(0.5) } else { (kind.bits == 1).into() };
        self.each_lane([&zero; 3], &|_| Some(Ok(lane))).unwrap_or(zero)
    }

    /// An index into so many parts; 0 after a fault.
    pub(super) fn index(&mut self, id: u32, parts: u64) -> u32 {
        let index = self.signed(id);
        if (0..parts as i64).contains(&index) {
            return index as u32;
        }
        self.fault(Fault::PastArray(index));
        0
    }
}

impl Value<'_> {
    pub(super) fn at(&self, path: &[u32]) -> Self {
        path.iter().try_fold(self, |whole, &index| whole.parts().get(index as usize)).cloned().unwrap_or(Self::Lane(0))
    }

    /// With one part replaced.
    pub(super) fn with(mut self, path: &[u32], part: Self) -> Self {
        let slot = path.iter().try_fold(&mut self, |whole, &index| match whole {
            Self::List(parts) => Rc::make_mut(parts).get_mut(index as usize),
            _ => None,
        });
        if let Some(slot) = slot {
            *slot = part;
        }
        self
    }
}
