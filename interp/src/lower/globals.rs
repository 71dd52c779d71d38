//! Execution modes, types, constants and global variables.

use spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use spvhone_job::words::string;

use super::{Lower, Lowered, Value};
use crate::code::{Action, Port, Resource, Step, Wire};
use crate::module::Instruction;
use crate::number::{Class, Num};
use crate::registers::Slot;
use crate::types::{Matrices, Shape};

const MAX_SHARED_BYTES: u64 = 1 << 20;

impl<'a> Lower<'a> {
    /// Returns the entry point's function.
    pub(super) fn globals(&mut self) -> Lowered<u32> {
        let (all, settings) = (&self.module.instructions, self.settings);
        let (globals, code) = all.split_at(all.iter().position(|each| each.op == Op::Function).unwrap_or(all.len()));
        let is_entry = |each: &&Instruction| {
            each.op == Op::EntryPoint
                && each.args[0] == settings.model as u32
                && string(&each.args[2..]).0 == settings.entry
        };
        let entry = &globals.iter().find(is_entry).ok_or("the entry point")?.args;
        let (function, listed) = (entry[1], string(&entry[2..]).1);
        let is_mode = |each: &&Instruction| {
            matches!(each.op, Op::ExecutionMode | Op::ExecutionModeId) && each.args[0] == function
        };
        self.modes = globals.iter().filter(is_mode).collect();
        self.operands =
            code.iter().filter(|each| each.op != Op::Line).flat_map(|each| each.args.iter().copied()).collect();
        self.program.helper = self.fresh();
        self.program.tests_early = self.mode(ExecutionMode::EarlyFragmentTests).next().is_some();

        let mut workgroup = self.mode(ExecutionMode::LocalSize).next().map_or(vec![1; 3], <[u32]>::to_vec);
        let mut given = None;
        for (site, instruction) in (0..).zip(globals) {
            self.site = site;
            if instruction.ty == 0 {
                self.declare(instruction)?;
            } else if !matches!(instruction.op, Op::Variable | Op::ExtInst) {
                let value = self.global_constant(instruction);
                if self.module.decoration(instruction.id, None, Decoration::BuiltIn)
                    == Some(BuiltIn::WorkgroupSize as u32)
                {
                    given = Some(value.clone()?.slots.to_vec());
                }
                self.values.insert(instruction.id, value);
            }
        }
        if let Some(ids) = self.mode(ExecutionMode::LocalSizeId).next().filter(|_| given.is_none()) {
            given = Some(ids.iter().map(|&id| self.scalar(id)).collect::<Lowered<_>>()?);
        }
        workgroup
            .iter_mut()
            .zip(given.into_iter().flatten())
            .for_each(|(side, slot)| *side = self.fixed(slot).unwrap_or(0) as u32);
        self.program.workgroup = [workgroup[0], workgroup[1], workgroup[2]];
        // A block that is never used still zeroes those that lie over it.
        let is_zeroed = |id: &&u32| {
            self.module
                .get(**id)
                .is_some_and(|own| matches!(*own.args, [class, _] if class == StorageClass::Workgroup as u32))
        };
        Vec::from_iter(listed.iter().filter(is_zeroed)).into_iter().try_for_each(|&id| self.value(id).map(drop))?;
        Ok(function)
    }

    fn mode(&self, mode: ExecutionMode) -> std::vec::IntoIter<&'a [u32]> {
        Vec::from_iter(self.modes.iter().filter(|each| each.args[1] == mode as u32).map(|each| &each.args[2..]))
            .into_iter()
    }

    fn declare(&mut self, &Instruction { op, id, ref args, .. }: &Instruction) -> Lowered {
        let (shape, num, slots) = match (op, &args[..]) {
            (Op::TypeBool, _) => (Shape::Scalar, Num::BOOL, 1),
            (Op::TypeInt, &[bits, sign]) => {
                (Shape::Scalar, Num::new([Class::Uint, Class::Sint][sign as usize], bits as u8), 1)
            }
            (Op::TypeFloat, &[bits]) => {
                let has = |mode| self.mode(mode).any(|widths| widths == [bits]);
                let (rounds_to_zero, flushes) =
                    (has(ExecutionMode::RoundingModeRTZ), has(ExecutionMode::DenormFlushToZero));
                if rounds_to_zero && bits == 64 {
                    return Err("RoundingModeRTZ for doubles".into());
                }
                (Shape::Scalar, Num { rounds_to_zero, flushes, ..Num::new(Class::Float, bits as u8) }, 1)
            }
            (Op::TypeFloat, _) => return Err("OpTypeFloat with an encoding".into()),
            (Op::TypePointer, &[class, pointee]) => {
                (Shape::Pointer(StorageClass::from_u32(class).ok_or("a storage class")?, pointee), Num::U64, 1)
            }
            (Op::TypeImage | Op::TypeSampler, _) => (Shape::Handle, Num::U64, 1),
            (Op::TypeSampledImage, _) => (Shape::Handle, Num::U64, 2),
            (Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray, &[part, ref count @ ..]) => {
                let shape = match (op, count) {
                    (Op::TypeVector, &[count]) => Shape::Vector(part, count.into()),
                    (Op::TypeMatrix, &[count]) => Shape::Matrix(part, count.into()),
                    _ => Shape::Array(part, count.first().map(|&length| self.literal(length)).transpose()?),
                };
                self.program.types.add_repeated(self.module, id, shape);
                return Ok(());
            }
            (Op::TypeStruct, members) => {
                self.program.types.add_struct(self.module, id, members);
                return Ok(());
            }
            _ => (Shape::Void, Num::U64, 0),
        };
        self.program.types.add_plain(id, shape, num, slots);
        Ok(())
    }

    fn global_constant(&mut self, instruction: &Instruction) -> Lowered<Value> {
        let &Instruction { op, ty, id, ref args, .. } = instruction;
        let given =
            self.module.decoration(id, None, Decoration::SpecId).and_then(|id| self.settings.spec.get(&id)).copied();
        let bits = match op {
            Op::ConstantTrue | Op::SpecConstantTrue => given.map_or(1, |given| given.min(1)),
            Op::ConstantFalse | Op::SpecConstantFalse => given.map_or(0, |given| given.min(1)),
            Op::Constant | Op::SpecConstant => {
                given.unwrap_or(args.iter().rfold(0, |high, &low| high << 32 | u64::from(low)))
            }
            Op::SpecConstantOp => {
                let op = Op::from_u32(args[0]).ok_or("an operation of a spec constant")?;
                return self.evaluate(&instruction.with(op, &args[1..]))?.ok_or_else(|| format!("Op{op:?}"));
            }
            _ => return self.evaluate(instruction)?.ok_or_else(|| format!("Op{op:?}")),
        };
        Ok(vec![self.constant(self.program.types[ty].num.wrap(bits))].into())
    }

    /// Makes it when it is first used, so that only those that matter need descriptors.
    pub(super) fn global_variable(&mut self, id: u32) -> Lowered<Value> {
        let site = self.module.site(id).filter(|&site| self.module.at(site).op == Op::Variable);
        let site = site.ok_or_else(|| format!("a value for %{id}"))?;
        let (variable, said) = (self.module.at(site), |kind| self.module.decoration(id, None, kind));
        let (class, ty) = self.program.types.pointee(variable.ty).ok_or("untyped pointers")?;
        let pointer = match class {
            StorageClass::Input if said(Decoration::BuiltIn) == Some(BuiltIn::HelperInvocation as u32) => {
                self.constant(self.program.helper.into())
            }
            StorageClass::Private | StorageClass::Input | StorageClass::Output => {
                let (first, start) = self.own_variable(variable)?;
                self.prologue.extend((class != StorageClass::Input).then_some(Step { site, action: start }));
                if class != StorageClass::Private {
                    let wire = Wire {
                        port: Port::Location(0, 0, 0),
                        slot: first,
                        num: Num::U32,
                        is_flat: false,
                        is_linear: false,
                    };
                    self.wires(class, ty, Some((id, None)), &mut { wire });
                }
                self.constant(first.into())
            }
            StorageClass::Workgroup => {
                // Blocks all lie over one another.
                let is_block = self.module.decoration(ty, None, Decoration::Block).is_some();
                let start = if is_block { 0 } else { self.program.shared_size.next_multiple_of(8) };
                let end = start.saturating_add(self.program.types[ty].size);
                if end > MAX_SHARED_BYTES {
                    return Err(format!("room for {end} bytes of workgroup memory"));
                }
                self.program.shared_size = self.program.shared_size.max(end);
                self.program.shared.push((start, id));
                self.program.zeroed.extend((variable.args.len() > 1).then_some(start as usize..end as usize));
                self.constant(start)
            }
            StorageClass::Uniform
            | StorageClass::UniformConstant
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant => {
                let binding =
                    said(Decoration::Binding).map(|binding| (said(Decoration::DescriptorSet).unwrap_or(0), binding));
                let slot = self.fresh();
                self.program.resources.push(Resource { variable: id, slot, binding });
                slot
            }
            _ => return Err(format!("the {class:?} storage class")),
        };
        Ok(Value { root: id, ..vec![pointer].into() })
    }

    /// Slots for a variable of the invocation's own: the first, and what gives them their initial contents.
    pub(super) fn own_variable(&mut self, variable: &Instruction) -> Lowered<(Slot, Action)> {
        let (_, ty) = self.program.types.pointee(variable.ty).ok_or("untyped pointers")?;
        let (first, slots) = (self.program.slots, self.fresh_for(ty)?);
        self.program.own.push((first.into(), variable.id));
        let start = match variable.args.get(1) {
            Some(&initial) => Action::Copy(slots.into_iter().zip(self.slots(initial)?.iter().copied()).collect()),
            None => Action::Forget(first, slots.len() as u32),
        };
        Ok((first, start))
    }

    /// Adds a wire for each scalar. `next` is the one to come, which the decorations of `target` may change.
    fn wires(&mut self, class: StorageClass, ty: u32, target: Option<(u32, Option<u32>)>, next: &mut Wire) {
        let said = |kind| target.and_then(|(id, member)| self.module.decoration(id, member, kind));
        let (was_flat, was_linear) = (next.is_flat, next.is_linear);
        next.is_flat |= said(Decoration::Flat).is_some();
        next.is_linear |= said(Decoration::NoPerspective).is_some();
        let built_in = said(Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        self.program.uses_subgroups |= built_in.is_some_and(|own| format!("{own:?}").contains("Subgroup"));
        self.program.runs_per_sample |=
            said(Decoration::Sample).is_some() || matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition));
        if let Some(location) = said(Decoration::Location) {
            next.port = Port::Location(
                location,
                said(Decoration::Component).unwrap_or(0),
                said(Decoration::Index).unwrap_or(0),
            );
        }
        next.port = built_in.map_or(next.port, |built_in| Port::BuiltIn(built_in, 0));

        let types = &self.program.types;
        if matches!(types[ty].shape, Shape::Scalar | Shape::Vector(..)) {
            let (start, count, num) = (next.port, types[ty].slots as u32, types[ty].num);
            let words = u32::from(num.bits).div_ceil(32);
            let port = |lane: u32, is_after: bool| match start {
                Port::BuiltIn(built_in, index) => Port::BuiltIn(built_in, index + lane),
                Port::Location(at, first, index) if is_after => {
                    Port::Location(at + (lane * words).div_ceil(4), first, index)
                }
                Port::Location(at, first, index) => {
                    Port::Location(at + (first + lane * words) / 4, (first + lane * words) % 4, index)
                }
            };
            let wires = if class == StorageClass::Input { &mut self.program.inputs } else { &mut self.program.outputs };
            wires.extend((0..count).map(|lane| Wire { port: port(lane, false), slot: next.slot + lane, num, ..*next }));
            (next.port, next.slot) = (port(count, true), next.slot + count);
        } else {
            for index in 0..types.part_count(ty) {
                let Some(part) = self.program.types.part(ty, Matrices::default(), index) else { break };
                let is_member = matches!(self.program.types[ty].shape, Shape::Struct(_));
                self.wires(class, part.ty, is_member.then_some((ty, Some(index as u32))), next);
            }
        }
        (next.is_flat, next.is_linear) = (was_flat, was_linear);
    }

    /// A built-in input that an instruction needs, whether or not the shader declares it.
    pub(super) fn built_in(&mut self, built_in: BuiltIn, index: u32) -> Slot {
        let (port, slot) = (Port::BuiltIn(built_in, index), self.fresh());
        self.program.inputs.push(Wire { port, slot, num: Num::U32, is_flat: true, is_linear: false });
        slot
    }
}
