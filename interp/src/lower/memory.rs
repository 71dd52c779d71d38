//! Variables, pointers, loads, stores and atomics.

use spirv::{Decoration, MemoryAccess, MemorySemantics, Op, StorageClass};

use super::{Lower, Lowered, Value};
use crate::code::{Access, Action, Atomic, Bound, Chain, Memory, Term, Update, VIEW_SHIFT};
use crate::module::Instruction;
use crate::registers::Slot;
use crate::types::Shape;

fn is_own(class: StorageClass) -> bool {
    matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Input | StorageClass::Output)
}

/// What the memory operands of an access promise.
fn alignment(operands: &[u32]) -> Option<u64> {
    match *operands {
        [mask, alignment, ..] if mask & MemoryAccess::ALIGNED.bits() != 0 => Some(alignment.into()),
        _ => None,
    }
}

/// The kinds of memory that semantics name, as bits by [`Memory`].
pub(super) fn memories(semantics: u64) -> u8 {
    use MemorySemantics as S;
    let all =
        [(S::WORKGROUP_MEMORY, Memory::Shared), (S::UNIFORM_MEMORY, Memory::Buffer), (S::IMAGE_MEMORY, Memory::Image)];
    all.into_iter().map(|(bit, memory)| u8::from(semantics as u32 & bit.bits() != 0) << memory as u8).sum()
}

fn update(op: Op) -> Option<Update> {
    Some(match op {
        Op::AtomicStore | Op::AtomicExchange => |_, _, new, _| new,
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
            |_, old, new, expected| if old == expected { new } else { old }
        }
        Op::AtomicIIncrement => |_, old, _, _| old.wrapping_add(1),
        Op::AtomicIDecrement => |_, old, _, _| old.wrapping_sub(1),
        Op::AtomicIAdd => |_, old, value, _| old.wrapping_add(value),
        Op::AtomicISub => |_, old, value, _| old.wrapping_sub(value),
        Op::AtomicSMin => |n, old, value, _| n.signed(old).min(n.signed(value)) as u64,
        Op::AtomicSMax => |n, old, value, _| n.signed(old).max(n.signed(value)) as u64,
        Op::AtomicUMin => |_, old, value, _| old.min(value),
        Op::AtomicUMax => |_, old, value, _| old.max(value),
        Op::AtomicAnd => |_, old, value, _| old & value,
        Op::AtomicOr => |_, old, value, _| old | value,
        Op::AtomicXor => |_, old, value, _| old ^ value,
        Op::AtomicFAddEXT => |n, old, value, _| n.raw(n.real(old) + n.real(value)),
        Op::AtomicFMinEXT => |n, old, value, _| n.raw(n.real(old).min(n.real(value))),
        Op::AtomicFMaxEXT => |n, old, value, _| n.raw(n.real(old).max(n.real(value))),
        _ => return None,
    })
}

impl Lower<'_> {
    pub(super) fn memory(&mut self, instruction: &Instruction) -> Lowered<Option<Value>> {
        let &Instruction { op, id, ref args, .. } = instruction;
        let nothing = |()| Value::from(Vec::new());
        Ok(Some(match (op, &args[..]) {
            (Op::Variable, _) => {
                let (first, start) = self.own_variable(instruction)?;
                self.push(start);
                Value { root: id, ..vec![self.constant(first.into())].into() }
            }
            (Op::AccessChain | Op::InBoundsAccessChain, _) => self.chain(args, false)?,
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, _) => self.chain(args, true)?,
            (Op::Load, &[pointer, ref operands @ ..]) => self.load(pointer, alignment(operands))?,
            (Op::Store, &[pointer, value, ref operands @ ..]) => {
                let slots = self.slots(value)?;
                self.store(pointer, &slots, alignment(operands)).map(nothing)?
            }
            (Op::CopyMemory, &[to, from, ..]) => {
                let value = self.load(from, None)?;
                self.store(to, &value.slots, None).map(nothing)?
            }
            (Op::ArrayLength, &[pointer, member]) => {
                let (block, to, (_, ty)) = (self.scalar(pointer)?, self.fresh(), self.target(pointer)?);
                let array = self.program.types.part(ty, Default::default(), member.into()).ok_or("a runtime array")?;
                let stride = self.program.types.elements(array.ty, array.matrices).map_or(1, |each| each.stride.max(1));
                self.push(Action::Length { to, block, offset: array.offset, stride });
                vec![to].into()
            }
            (Op::PtrDiff, &[a, b]) => {
                let args = [self.scalar(a)?, self.scalar(b)?, self.step(a).map(|step| self.constant(step.max(1)))?];
                let out = self.program.types[instruction.ty].num;
                vec![self.apply(bits!(|_, a, b, step| (a.wrapping_sub(b) as i64 / step as i64) as u64), out, &args)]
                    .into()
            }
            (Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT, _) => {
                self.program.interlocks = true;
                nothing(())
            }
            _ if op == Op::AtomicLoad || update(op).is_some() => self.atomic(instruction)?,
            _ => return Ok(None),
        }))
    }

    fn target(&self, pointer: u32) -> Lowered<(StorageClass, u32)> {
        self.program.types.pointee(self.type_of(pointer)).ok_or_else(|| "untyped pointers".into())
    }

    /// The bytes from what a pointer points to, to the next such thing.
    fn step(&self, pointer: u32) -> Lowered<u64> {
        let stride = self.module.decoration(self.type_of(pointer), None, Decoration::ArrayStride);
        Ok(stride.map_or(self.program.types[self.target(pointer)?.1].size, u64::from))
    }

    fn chain(&mut self, args: &[u32], steps_first: bool) -> Lowered<Value> {
        let (base, (class, mut ty)) = (self.value(args[0])?, self.target(args[0])?);
        let is_descriptor = self.module.decoration(args[0], None, Decoration::Binding).is_some()
            || class == StorageClass::UniformConstant;
        let (mut terms, mut offset, mut matrices) = (Vec::new(), 0u64, base.matrices);
        for (operand, &id) in args.iter().enumerate().skip(1) {
            let (index, num, types) = (self.scalar(id)?, self.num_of(id), &self.program.types);
            let fixed = self.fixed(index).map(|bits| num.signed(bits) as u64);
            let (stride, bound) = match types.elements(ty, matrices) {
                _ if steps_first && operand == 1 => (self.step(args[0])?, Bound::None),
                Some(each) => {
                    ty = each.ty;
                    let open = if class == StorageClass::PhysicalStorageBuffer { Bound::None } else { Bound::View };
                    match operand == 1 && is_descriptor {
                        true => (1 << VIEW_SHIFT, each.count.map_or(Bound::Descriptors, Bound::Fixed)),
                        false => (
                            if is_own(class) { types[ty].slots } else { each.stride },
                            each.count.map_or(open, Bound::Fixed),
                        ),
                    }
                }
                None => {
                    let member =
                        fixed.and_then(|index| types.part(ty, matrices, index)).ok_or("an index into this type")?;
                    (ty, matrices) = (member.ty, member.matrices);
                    offset = offset.wrapping_add(if is_own(class) { member.slot } else { member.offset });
                    continue;
                }
            };
            match (fixed, bound) {
                (Some(index), Bound::Fixed(count)) if index < count => {
                    offset = offset.wrapping_add(index.wrapping_mul(stride))
                }
                _ => terms.push(Term { offset: std::mem::take(&mut offset), index, num, stride, bound, operand }),
            }
        }
        let pointer = match self.fixed(base.slots[0]) {
            Some(start) if terms.is_empty() => self.constant(start.wrapping_add(offset)),
            _ if terms.is_empty() && offset == 0 => base.slots[0],
            _ => {
                let to = self.fresh();
                self.push(Action::Chain(Chain { to, base: base.slots[0], terms: terms.into(), offset }));
                to
            }
        };
        Ok(Value { slots: [pointer].into(), root: base.root, matrices })
    }

    /// Of memory that invocations share.
    fn access(&mut self, pointer: u32, slots: &[Slot], promised: Option<u64>) -> Lowered<Access> {
        let (value, (class, ty), mut scalars) = (self.value(pointer)?, self.target(pointer)?, Vec::new());
        self.program.types.scalars(ty, value.matrices, 0, &mut scalars);
        let size = scalars.iter().map(|(offset, num)| offset + num.bytes()).max().unwrap_or(0);
        let least = scalars.iter().map(|(_, num)| num.bytes()).min().unwrap_or(4);
        let grain = &mut self.program.grains[usize::from(class != StorageClass::Workgroup)];
        *grain = least.min(*grain);
        Ok(Access {
            pointer: value.slots[0],
            alignment: (class == StorageClass::PhysicalStorageBuffer).then(|| promised.unwrap_or(least).max(1)),
            parts: slots.iter().zip(scalars).map(|(&slot, (offset, num))| (slot, offset, num)).collect(),
            size,
        })
    }

    pub(super) fn load(&mut self, pointer: u32, alignment: Option<u64>) -> Lowered<Value> {
        let (value, (class, ty)) = (self.value(pointer)?, self.target(pointer)?);
        if class == StorageClass::UniformConstant {
            let (types, first) = (&self.program.types, value.slots[0]);
            if !matches!(types[ty].shape, Shape::Handle) {
                return Err("OpLoad of anything but one image or sampler from a descriptor".into());
            }
            return Ok(Value { slots: vec![first; types[ty].slots as usize].into(), ..value });
        }
        let slots = self.fresh_for(ty)?;
        let action = match self.fixed(value.slots[0]) {
            _ if !is_own(class) => Action::Load(self.access(pointer, &slots, alignment)?),
            Some(first) => Action::Read(slots.iter().copied().zip(first as Slot..).collect()),
            None => Action::LoadOwn(value.slots[0], slots[..].into()),
        };
        self.push(action);
        Ok(slots.into())
    }

    pub(super) fn store(&mut self, pointer: u32, slots: &[Slot], alignment: Option<u64>) -> Lowered {
        let (value, (class, _)) = (self.value(pointer)?, self.target(pointer)?);
        self.count(slots.len() as u64)?;
        if !matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Workgroup) {
            self.note_output((class != StorageClass::Output).then_some(value.root), slots);
        }
        let action = match self.fixed(value.slots[0]) {
            _ if !is_own(class) => Action::Store(self.access(pointer, slots, alignment)?),
            Some(first) => Action::Copy((first as Slot..).zip(slots.iter().copied()).collect()),
            None => Action::StoreOwn(value.slots[0], slots.into()),
        };
        self.push(action);
        Ok(())
    }

    pub(super) fn note_output(&mut self, root: Option<u32>, slots: &[Slot]) {
        self.program.written.extend(root);
        self.program.stored.extend(slots);
    }

    fn atomic(&mut self, &Instruction { op, id, ref args, .. }: &Instruction) -> Lowered<Value> {
        let (pointer, to) = (self.value(args[0])?, self.fresh());
        let (class, ty) = self.target(args[0])?;
        if is_own(class) || self.program.types[ty].slots != 1 {
            return Err(format!("Op{op:?} on a vector or on private memory"));
        }
        if op != Op::AtomicLoad && class != StorageClass::Workgroup {
            self.note_output(Some(pointer.root), &[to]);
        }
        let values = &args[if args.len() == 6 { 4 } else { 3 }..];
        let [value, comparator] =
            [0, 1].map(|index| values.get(index).map(|&id| self.scalar(id)).unwrap_or(Ok(self.constant(0))));
        let atomic = Atomic {
            access: self.access(args[0], &[to], None)?,
            operands: [value?, comparator?],
            update: update(op),
            keeps: !matches!(op, Op::AtomicStore | Op::AtomicExchange),
            is_heard: id != 0 && self.operands.contains(&id),
            releases: memories(self.literal(args[2])?),
        };
        self.push(Action::Atomic(atomic.into()));
        Ok(vec![to].into())
    }
}
