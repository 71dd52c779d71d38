//! What a dispatch is recorded with.

use std::collections::BTreeMap;
use std::sync::Arc;

use ash::vk::{self, Handle};

use super::resources::Buffer;
use super::sets::{Descriptor, Set, is_dynamic};
use crate::facts::Extent;
use crate::shaders::Program;
use crate::sync::lock;

#[derive(Clone, Copy)]
pub enum Groups {
    Direct([u32; 3]),
    Indirect(vk::Buffer, u64),
    /// From another group than the first.
    Based,
}

/// What a command buffer has bound for compute shaders.
#[derive(Default)]
pub struct Bound {
    /// Each with its dynamic offsets.
    pub sets: BTreeMap<u32, (Arc<Set>, Vec<u32>)>,
    pub push_constants: Vec<u8>,
    pub is_conditional: bool,
}

impl Bound {
    /// The push constants that a program reads.
    pub fn pushed(&self, program: &Program) -> Vec<u8> {
        let block = program.interface().ok().and_then(|interface| interface.push_constants.as_ref());
        let size = block.map_or(0, |block| block.ty.size().min(1 << 16).next_multiple_of(4));
        self.push_constants.iter().copied().chain(std::iter::repeat(0)).take(size as usize).collect()
    }

    /// What the first descriptor of a binding reaches, unless that may change before the dispatch runs.
    pub fn extent(&self, [number, binding]: [u32; 2]) -> Option<Extent> {
        let (set, offsets) = self.sets.get(&number)?;
        let slot = set.layout.get(&binding).filter(|slot| !slot.may_change)?;
        let descriptor = lock(&set.bindings).get(&binding)?.descriptors.get(&0)?.clone();
        let Descriptor::Buffer { buffer, offset, range } = descriptor else { return None };
        let shift = if is_dynamic(slot.kind) { *offsets.get(set.dynamic_before(binding))? } else { 0 };
        let buffer = Buffer::alive(&buffer)?;
        let ((memory, start), size) =
            (buffer.known.place.get().ok()??, range.min(buffer.known.size.checked_sub(offset)?));
        Some(Extent { memory: memory.raw.as_raw(), start: start + offset + u64::from(shift), size })
    }
}
