//! Which values are the same for every invocation of a workgroup or a draw.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, StorageClass};

use crate::grammar::Op;
use crate::ir::{Id, Module};

/// How many operations deep a proof goes.
const MAX_DEPTH: u32 = 24;

#[derive(Default)]
pub struct Uniformity {
    known: FxHashMap<Id, bool>,
}

impl Uniformity {
    /// Whether a value is computed only from constants, push constants, read-only buffers and the workgroup's place.
    pub fn holds(&mut self, m: &Module, value: Id) -> bool {
        self.within(m, value, MAX_DEPTH)
    }

    fn within(&mut self, m: &Module, value: Id, depth: u32) -> bool {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let is_uniform = match m.op(value) {
            Op::Undef => false,
            Op::Variable if m.class_of(value) == Some(StorageClass::Input) => {
                let per_group = [BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups].map(|built_in| Some(built_in as u32));
                per_group.contains(&m.decoration(value, None, Decoration::BuiltIn))
            }
            Op::Variable => m.is_buffer(value) || m.class_of(value) == Some(StorageClass::PushConstant),
            _ if m.is_global(value) => true,
            _ => {
                depth > 0
                    && m.rough_effect(value).is_repeatable()
                    && m.args(value).all(|arg| self.within(m, arg, depth - 1))
            }
        };
        self.known.insert(value, is_uniform);
        is_uniform
    }
}
