//! Instructions that only rearrange scalars.

use std::ops::Range;

use spirv::Op;

use super::kernel::{EQUAL, SELECT};
use super::{Lower, Lowered, Value};
use crate::module::Instruction;
use crate::number::Num;
use crate::registers::Slot;
use crate::types::Matrices;

impl Lower<'_> {
    pub(super) fn composite(&mut self, &Instruction { op, ty, ref args, .. }: &Instruction) -> Lowered<Option<Value>> {
        use Op::*;
        let slots = match (op, &args[..]) {
            (CopyObject | CopyLogical | ExpectKHR, &[whole, ..]) => return self.value(whole).map(Some),
            (Undef | ConstantNull, _) => {
                self.count(self.program.types[ty].slots)?;
                let slot = if op == Undef { self.undefined() } else { self.constant(0) };
                vec![slot; self.program.types[ty].slots as usize]
            }
            (CompositeConstruct | ConstantComposite | SpecConstantComposite, parts) => {
                self.count(self.program.types[ty].slots)?;
                parts.iter().map(|&part| self.slots(part)).collect::<Lowered<Vec<_>>>()?.concat()
            }
            (
                CompositeConstructReplicateEXT | ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT,
                &[part],
            ) => {
                self.count(self.program.types[ty].slots)?;
                self.slots(part)?.repeat(self.program.types.part_count(ty) as usize)
            }
            (CompositeExtract, &[whole, ref path @ ..]) => {
                let (slots, part) = (self.slots(whole)?, self.part(whole, path));
                slots.get(part).ok_or("a part past the end of its composite")?.to_vec()
            }
            (CompositeInsert, &[new, whole, ref path @ ..]) => {
                let (mut slots, new) = (self.slots(whole)?.to_vec(), self.slots(new)?);
                slots
                    .get_mut(self.part(whole, path))
                    .ok_or("a part past the end of its composite")?
                    .copy_from_slice(&new);
                slots
            }
            (VectorShuffle, &[a, b, ref lanes @ ..]) => {
                let both = [self.slots(a)?, self.slots(b)?].concat();
                lanes.iter().map(|&lane| both.get(lane as usize).copied().unwrap_or_else(|| self.undefined())).collect()
            }
            (VectorExtractDynamic, &[vector, index]) => {
                let (slots, index) = (self.slots(vector)?, self.scalar(index)?);
                vec![self.pick(&slots, index)]
            }
            (VectorInsertDynamic, &[vector, new, index]) => {
                let (old, new, index) = (self.slots(vector)?, self.scalar(new)?, self.scalar(index)?);
                let choices =
                    |lane: usize| Vec::from_iter((0..old.len()).map(|at| if at == lane { new } else { old[lane] }));
                (0..old.len()).map(|lane| self.pick(&choices(lane), index)).collect()
            }
            (Transpose, &[matrix]) => {
                let (slots, rows) = (self.slots(matrix)?, self.program.types.part_count(ty) as usize);
                (0..rows).flat_map(|row| slots.iter().skip(row).step_by(rows).copied()).collect()
            }
            _ => return Ok(None),
        };
        Ok(Some(slots.into()))
    }

    fn part(&self, whole: u32, path: &[u32]) -> Range<usize> {
        let (types, mut ty, mut start) = (&self.program.types, self.type_of(whole), 0);
        for part in path
            .iter()
            .map_while(|&index| types.part(ty, Matrices::default(), index.into()).inspect(|part| ty = part.ty))
        {
            start += part.slot as usize;
        }
        start..start + types[ty].slots as usize
    }

    /// Undefined if the index is past them.
    pub(super) fn pick(&mut self, choices: &[Slot], index: Slot) -> Slot {
        (0..).zip(choices).fold(self.undefined(), |others, (at, &choice)| {
            let at = self.constant(at);
            let is_chosen = self.apply(EQUAL, Num::BOOL, &[index, at]);
            self.apply(SELECT, Num::U64, &[is_chosen, choice, others])
        })
    }
}
