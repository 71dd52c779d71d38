//! What is true of a device or of one dispatch, and what the optimizer may make of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use spvhone_backend::Options;
use spvhone_job::reflect::{BindingKind, Interface};

/// What holds for every pipeline of a device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    /// Whether `shaderInt64` is enabled.
    pub has_int64: bool,
    /// Whether `shaderIntegerDotProduct` is.
    pub has_dot_product: bool,
    /// See [`is_robust`].
    pub is_robust: bool,
    /// Only of a software driver, whose subgroups are always full and of one size, under Vulkan 1.1 or later.
    pub subgroup_size: Option<u32>,
}

impl Abilities {
    pub fn apply(self, options: &mut Options) {
        options.assume_int64 |= self.has_int64;
        options.assume_dot_product |= self.has_dot_product;
        options.assume_robust_access |= self.is_robust;
        options.subgroup_size = options.subgroup_size.or(self.subgroup_size);
    }
}

/// Whether a device with these features checks the bounds of buffers, with no way for a pipeline to opt out.
pub fn is_robust(is_enabled: impl Fn(&str) -> bool) -> bool {
    is_enabled("robustBufferAccess") && !is_enabled("pipelineRobustness")
}

/// The memory that a descriptor reaches.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Tells allocations apart.
    pub memory: u64,
    pub start: u64,
    pub size: u64,
}

/// A set and a binding.
type Slot = [u32; 2];

type Removal = Box<dyn Fn(&mut Facts)>;

/// What a variant rests on. The fewer facts, the more often they hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Facts {
    /// Words of the push constants, by their offset in bytes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub push: BTreeMap<u32, u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<[u32; 3]>,
    /// The bound ranges of storage buffers, in bytes.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub lengths: BTreeSet<(Slot, u32)>,
    /// The buffers that overlap no other binding, where either can be written.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub apart: BTreeSet<Slot>,
    /// Whether the range of every storage buffer is a multiple of 8 bytes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole_buffers: bool,
}

impl Facts {
    /// All that these push constants and counts say.
    pub fn new(push: &[u8], groups: Option<[u32; 3]>) -> Facts {
        let words = push.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        Facts { push: (0..).step_by(4).zip(words).collect(), groups, ..Facts::default() }
    }

    /// Adds what the bound buffers say. `extent` is `None` where that is not known, or may yet change.
    pub fn add_buffers(&mut self, interface: &Interface, extent: impl Fn(Slot) -> Option<Extent>) {
        let (mut known, mut reaches_more) = (Vec::new(), !interface.pointees.is_empty());
        self.whole_buffers = true;
        for binding in interface.bindings.iter().filter(|binding| binding.used) {
            let (slot, is_storage) =
                ([binding.set, binding.binding], matches!(binding.kind, BindingKind::StorageBuffer(_)));
            let is_buffer = is_storage || matches!(binding.kind, BindingKind::UniformBuffer(_));
            let own = (is_buffer && binding.count == Some(1)).then(|| extent(slot)).flatten();
            self.whole_buffers &= !is_storage || own.is_some_and(|own| own.size % 8 == 0);
            self.lengths.extend(own.filter(|_| is_storage).and_then(|own| Some((slot, own.size.try_into().ok()?))));
            reaches_more |= own.is_none();
            known.extend(own.map(|own| (slot, own, binding.writable)));
        }
        let clash = |&(slot, a, writes): &(Slot, Extent, bool), &(other, b, also): &(Slot, Extent, bool)| {
            slot != other
                && (writes || also)
                && a.memory == b.memory
                && a.start < b.start + b.size
                && b.start < a.start + a.size
        };
        self.apart = known.iter().filter(|_| !reaches_more).map(|own| own.0).collect();
        known
            .iter()
            .filter(|own| known.iter().any(|other| clash(own, other)))
            .for_each(|own| _ = self.apart.remove(&own.0));
    }

    pub fn are_of_buffers(&self) -> bool {
        self.whole_buffers || !self.lengths.is_empty() || !self.apart.is_empty()
    }

    /// Those that both have.
    pub fn shared_with(&self, other: &Facts) -> Facts {
        let push = self.push.iter().filter(|&(offset, word)| other.push.get(offset) == Some(word));
        Facts {
            push: push.map(|(&offset, &word)| (offset, word)).collect(),
            groups: self.groups.filter(|_| self.groups == other.groups),
            lengths: &self.lengths & &other.lengths,
            apart: &self.apart & &other.apart,
            whole_buffers: self.whole_buffers && other.whole_buffers,
        }
    }

    pub fn hold_in(&self, seen: &Facts) -> bool {
        self.shared_with(seen) == *self
    }

    /// Each way to take one of them away.
    pub fn removals(&self) -> Vec<Removal> {
        let mut all: Vec<Removal> = vec![Box::new(|own| own.groups = None), Box::new(|own| own.whole_buffers = false)];
        self.push.keys().for_each(|&offset| all.push(Box::new(move |own| _ = own.push.remove(&offset))));
        self.lengths.iter().for_each(|&length| all.push(Box::new(move |own| _ = own.lengths.remove(&length))));
        self.apart.iter().for_each(|&slot| all.push(Box::new(move |own| _ = own.apart.remove(&slot))));
        all
    }

    pub fn apply(&self, options: &mut Options) {
        options.push_bytes.extend(self.push.iter().map(|(&offset, word)| (offset, word.to_le_bytes().into())));
        options.groups = options.groups.or(self.groups);
        options.buffer_lengths.extend(&self.lengths);
        options.apart.extend(&self.apart);
        options.assume_whole_buffers |= self.whole_buffers;
    }

    /// Their kinds, for the reader.
    pub fn names(&self) -> Vec<&'static str> {
        let kinds = [
            (!self.push.is_empty(), "push constants"),
            (self.groups.is_some(), "group counts"),
            (!self.lengths.is_empty() || self.whole_buffers, "buffer lengths"),
            (!self.apart.is_empty(), "no overlap"),
        ];
        kinds.into_iter().filter_map(|(is_used, name)| is_used.then_some(name)).collect()
    }
}
