//! What declarations say of the memory behind them.

use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration as Kind, StorageClass};

use super::Reader;
use crate::grammar::Op;
use crate::ir::{Flags, Holds, Id, Lits};

impl Reader<'_> {
    /// What the decorations of a variable and of its type say of the memory behind it.
    #[inline(never)]
    pub(super) fn variable_flags(&self, variable: Id) -> Flags {
        let m = &self.m;
        let mut block = m.pointee(variable);
        let mut flags = m.decoration_flags(variable) | m.member_flags(block);
        let class = m.class_of(variable);
        if matches!(class, Some(StorageClass::Uniform | StorageClass::StorageBuffer)) {
            while matches!(m.op(block), Op::TypeArray | Op::TypeRuntimeArray) {
                block = m.inner(block);
            }
            let marked = |flag| m.decorations(block).iter().filter(move |member| member.flags == flag);
            for flag in (m.decorated & (Flags::NON_WRITABLE | Flags::RESTRICT)).iter() {
                let mut members: Lits = marked(flag).filter_map(|found| found.member).collect();
                members.sort_unstable();
                members.dedup();
                if Some(members.len() as u64) == m.length(block) {
                    flags |= flag;
                }
            }
            if m.decorated.contains(Flags::ALIASED) && marked(Flags::ALIASED).next().is_some() {
                flags |= Flags::ALIASED;
            }
            if class == Some(StorageClass::Uniform) && !m.has(block, Flags::BUFFER_BLOCK) {
                flags |= Flags::NON_WRITABLE;
            }
        }
        if flags.contains(Flags::ALIASED) {
            flags -= Flags::NON_WRITABLE | Flags::RESTRICT;
        }
        let changing = [BuiltIn::HelperInvocation, BuiltIn::RayTmaxKHR].map(|built_in| Some(built_in as u32));
        if changing.contains(&m.decoration(variable, None, Kind::BuiltIn)) {
            flags |= Flags::VOLATILE;
        }
        flags
    }

    /// Notes what a pointer of each storage class may reach if its variable is not known.
    pub(super) fn note_shared_memory(&mut self) {
        let m = &self.m;
        let is_changing = |&global: &Id| m.op(global) == Op::Variable && m[global].flags.contains(Flags::VOLATILE);
        if !m.decorated.intersects(Flags::SHARED) && !m.globals.iter().any(is_changing) {
            return;
        }
        let mut classes = vec![(None, m.decorated & Flags::SHARED)];
        let mut note = |class, flags: Flags| match classes.iter_mut().find(|entry| entry.0 == Some(class)) {
            Some(entry) => entry.1 |= flags & Flags::SHARED,
            None => classes.push((Some(class), flags & Flags::SHARED)),
        };
        for declared in m.with_op(Op::Variable).chain(m.with_op(Op::Param)).chain(m.with_op(Op::UntypedVariableKHR)) {
            let (own, Some(class)) = (m.decoration_flags(declared), m.class_of(declared)) else { continue };
            let is_untyped = m.op(declared) == Op::UntypedVariableKHR;
            note(class, own | m[declared].flags | if is_untyped { m.decorated } else { Flags::empty() });
            // glslang marks the variable that holds an address for what the address reaches.
            if m.holds(m.pointee(declared)).contains(Holds::ADDRESS) && m.is_own(declared) {
                note(StorageClass::PhysicalStorageBuffer, own);
            }
        }
        self.m.shared_by_class = classes;
    }

    /// Variables on one binding are one buffer: if any of them is written, none is read-only or alone.
    pub(super) fn distrust_shared_bindings(&mut self) {
        let m = &mut self.m;
        let bound = |&id: &Id| {
            let binding = (m.op(id) != Op::TypeStruct).then(|| m.decoration(id, None, Kind::Binding))??;
            Some(((m.decoration(id, None, Kind::DescriptorSet), binding), id))
        };
        let mut bindings: SmallVec<[_; 16]> = m.globals.iter().filter_map(bound).collect();
        bindings.sort_unstable();
        for shared in bindings.chunk_by(|a, b| a.0 == b.0).filter(|variables| variables.len() > 1) {
            if shared.iter().any(|&(_, variable)| !m[variable].flags.contains(Flags::NON_WRITABLE)) {
                shared.iter().for_each(|&(_, variable)| m[variable].flags -= Flags::NON_WRITABLE | Flags::RESTRICT);
            }
        }
    }
}
