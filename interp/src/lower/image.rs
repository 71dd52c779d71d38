//! Images, and what else a fragment learns from its neighbours.

use spirv::{BuiltIn, Dim, ExecutionModel, GlslStd450Op as Std, ImageOperands, Op};

use super::kernel::{ADD, DIVIDE, SUBTRACT};
use super::{Lower, Lowered, Value};
use crate::code::{Action, ImageKind, ImageStep};
use crate::module::Instruction;
use crate::number::Num;
use crate::registers::Slot;
use crate::texture::sample_position;

impl Lower<'_> {
    pub(super) fn image(&mut self, instruction: &Instruction) -> Lowered<Option<Value>> {
        use Op::*;
        let &Instruction { op, ty, ref args, .. } = instruction;
        let kind = match op {
            SampledImage => {
                let (image, sampler) = (self.value(args[0])?, self.scalar(args[1])?);
                return Ok(Some(Value { slots: [image.slots[0], sampler].into(), ..image }));
            }
            Image => return self.value(args[0]).map(|both| Some(Value { slots: [both.slots[0]].into(), ..both })),
            DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse => {
                return self.derivatives(op, self.program.types[ty].num, args).map(|slots| Some(slots.into()));
            }
            IsHelperInvocationEXT | DemoteToHelperInvocation => {
                let (helper, result) = (self.program.helper, self.fresh());
                let moves = if op == IsHelperInvocationEXT { (result, helper) } else { (helper, self.constant(1)) };
                self.push(Action::Copy([moves].into()));
                return Ok(Some(vec![result].into()));
            }
            _ if (ImageSampleImplicitLod as u32..=ImageSampleProjDrefExplicitLod as u32).contains(&(op as u32)) => {
                ImageKind::Sample
            }
            ImageGather | ImageDrefGather => ImageKind::Gather,
            ImageFetch | ImageRead => ImageKind::Fetch,
            ImageWrite => ImageKind::Write,
            ImageTexelPointer => ImageKind::Pointer,
            ImageQuerySize | ImageQuerySizeLod => ImageKind::Size,
            ImageQueryLevels => ImageKind::Levels,
            ImageQuerySamples => ImageKind::Samples,
            ImageQueryLod => ImageKind::Lod,
            _ => return Ok(None),
        };
        self.image_step(kind, instruction).map(Some)
    }

    fn typed(&mut self, id: u32) -> Lowered<Vec<(Slot, Num)>> {
        Ok(self.slots(id)?.iter().map(|&slot| (slot, self.num_of(id))).collect())
    }

    /// The coordinates that an image's type needs: without its layer, and with it.
    fn coordinate_counts(&self, image: u32, is_direction: bool) -> Lowered<[usize; 2]> {
        let mut ty = self.module.get(self.type_of(image)).ok_or("an image's type")?;
        while ty.op != Op::TypeImage {
            ty = ty.args.last().and_then(|&inner| self.module.get(inner)).ok_or("an image's type")?;
        }
        let within = match Dim::from_u32(ty.args[1]) {
            Some(Dim::Dim1D | Dim::DimBuffer) => 1,
            Some(Dim::Dim2D) => 2,
            Some(Dim::DimCube) if !is_direction => return Ok([3; 2]),
            Some(Dim::Dim3D | Dim::DimCube) => 3,
            other => return Err(format!("images of {other:?}")),
        };
        Ok([within, within + ty.args[3] as usize])
    }

    fn image_step(&mut self, kind: ImageKind, &Instruction { op, ty, ref args, .. }: &Instruction) -> Lowered<Value> {
        let (name, image, mut rest) = (format!("{op:?}"), self.value(args[0])?, args[1..].iter().copied());
        let mut next =
            |lower: &mut Self| rest.next().map(|id| lower.typed(id)).transpose().map(Option::unwrap_or_default);
        let (coordinates, gradients, offsets, reference, bias, level, least_level, choice) = Default::default();
        let mut step = ImageStep {
            kind,
            image: image.slots[0],
            sampler: image.slots[image.slots.len() - 1],
            values: if ty == 0 { Vec::new() } else { self.fresh_for(ty)? },
            num: self.program.types[ty].num,
            coordinates,
            gradients,
            offsets,
            reference,
            bias,
            level,
            least_level,
            choice,
        };
        match kind {
            ImageKind::Size | ImageKind::Levels | ImageKind::Samples => step.level = next(self)?.pop(),
            _ => step.coordinates = next(self)?,
        }
        match kind {
            _ if name.contains("Dref") => step.reference = next(self)?.pop(),
            ImageKind::Gather | ImageKind::Pointer => step.choice = next(self)?.pop(),
            ImageKind::Write => {
                (step.values, step.num) = (next(self)?.iter().map(|&(slot, _)| slot).collect(), self.num_of(args[2]));
                self.note_output(Some(image.root), &step.values);
            }
            _ => {}
        }
        self.image_operands(&mut step, &Vec::from_iter(rest))?;

        let is_filtered = matches!(kind, ImageKind::Sample | ImageKind::Gather | ImageKind::Lod);
        let [within, all] = self.coordinate_counts(args[0], is_filtered)?;
        if let Some(&(divisor, num)) = step.coordinates.get(within).filter(|_| name.contains("Proj")) {
            for (slot, _) in step.coordinates[..within].iter_mut().chain(&mut step.reference) {
                *slot = self.apply(DIVIDE, num, &[*slot, divisor]);
            }
        }
        step.coordinates.truncate(all);
        if name.contains("ImplicitLod") || kind == ImageKind::Lod {
            for (axis, &(slot, num)) in
                [0, 1].into_iter().flat_map(|axis| step.coordinates[..within].iter().map(move |at| (axis, at)))
            {
                step.gradients[axis as usize].push((self.derivative(slot, num, axis, true, false)?, num));
            }
        }
        let result = Value { root: image.root, ..step.values.clone().into() };
        self.push(Action::Image(step.into()));
        Ok(result)
    }

    fn image_operands(&mut self, step: &mut ImageStep, operands: &[u32]) -> Lowered {
        use ImageOperands as O;
        let Some((&mask, ids)) = operands.split_first() else { return Ok(()) };
        let mut ids = ids.iter();
        let mut next = |lower: &mut Self| lower.typed(*ids.next().ok_or("an image operand")?);
        for operand in O::from_bits_truncate(mask) {
            match operand {
                O::BIAS => step.bias = next(self)?.pop(),
                O::LOD => step.level = next(self)?.pop(),
                O::GRAD => step.gradients = [next(self)?, next(self)?],
                O::CONST_OFFSET | O::OFFSET | O::CONST_OFFSETS | O::OFFSETS => step.offsets = next(self)?,
                O::SAMPLE => step.choice = next(self)?.pop(),
                O::MIN_LOD => step.least_level = next(self)?.pop(),
                O::MAKE_TEXEL_AVAILABLE | O::MAKE_TEXEL_VISIBLE => _ = next(self)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn derivative(&mut self, from: Slot, num: Num, axis: u8, is_coarse: bool, is_input: bool) -> Lowered<Slot> {
        if self.settings.model != ExecutionModel::Fragment {
            return Err("derivatives outside fragment shaders".into());
        }
        let to = self.fresh();
        self.push(Action::Derivative { to, from, num, axis, is_coarse, is_input });
        Ok(to)
    }

    fn derivatives(&mut self, op: Op, num: Num, args: &[u32]) -> Lowered<Vec<Slot>> {
        let (name, slots) = (format!("{op:?}"), self.slots(args[0])?);
        let one = |&slot: &Slot| {
            let mut along = |axis| self.derivative(slot, num, axis, name.ends_with("Coarse"), false);
            if name.starts_with("DPd") {
                return along(name.starts_with("DPdy").into());
            }
            let both = [along(0)?, along(1)?];
            Ok(self.apply(real!(|x, y| x.abs() + y.abs()), num, &both))
        };
        slots.iter().map(one).collect()
    }

    /// Along the plane through the quad's values, which is exact unless there is perspective.
    pub(super) fn interpolate(&mut self, function: Std, num: Num, args: &[u32]) -> Lowered<Vec<Slot>> {
        let (first, values) = (self.scalar(args[0])?, self.load(args[0], None)?.slots);
        let first = self.fixed(first).ok_or("InterpolateAt with an index that is no constant")? as Slot;
        let mut values = values.to_vec();
        for axis in (0..2).filter(|_| function != Std::InterpolateAtCentroid) {
            let wanted = if function == Std::InterpolateAtOffset {
                let half = [self.slots(args[1])?[axis as usize], self.constant(Num::F32.raw(0.5))];
                self.apply(ADD, Num::F32, &half)
            } else {
                // After its two coordinates, this input has the number of samples.
                let all =
                    [self.scalar(args[1])?, self.built_in(BuiltIn::SamplePosition, 2), self.constant(axis.into())];
                self.apply(
                    bits!(|n, sample, count, axis| n.raw(sample_position(count as u32, sample as u32)[axis as usize])),
                    Num::F32,
                    &all,
                )
            };
            let here = self.built_in(BuiltIn::SamplePosition, axis.into());
            let distance = self.apply(SUBTRACT, Num::F32, &[wanted, here]);
            let distance = self.convert(real!(|a| a), [Num::F32, num], &[distance]);
            for (input, value) in (first..).zip(&mut values) {
                let slope = self.derivative(input, num, axis, false, true)?;
                *value = self.apply(real!(|a, slope, distance| a + slope * distance), num, &[*value, slope, distance]);
            }
        }
        Ok(values)
    }
}
