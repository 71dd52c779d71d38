//! How much shared memory an entry point takes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use spirv::{Decoration, StorageClass};

use super::module::Module;
use super::{Struct, Type};

/// The least that any driver needs: blocks overlay each other, and plain variables are counted without padding.
pub(super) fn shared_memory(module: &Module, used: &HashSet<u32>) -> u64 {
    let (mut blocks, mut plain, mut known) = (0, 0u64, HashMap::new());
    for var in &module.variables {
        if var.class == Some(StorageClass::Workgroup) && used.contains(&var.id) {
            let ty = module.data_type(var.pointee);
            match module.decoration(var.pointee, None, Decoration::Block) {
                Some(_) => blocks = ty.size().max(blocks),
                None => plain = plain.saturating_add(packed_size(&ty, &mut known)),
            }
        }
    }
    blocks.saturating_add(plain)
}

fn packed_size(ty: &Type, known: &mut HashMap<*const Struct, u64>) -> u64 {
    match ty {
        Type::Matrix { scalar, columns, rows, .. } => (scalar.size() * columns * rows).into(),
        Type::Array { element, length, .. } => packed_size(element, known).saturating_mul(length.unwrap_or(0).into()),
        Type::Struct(block) => known.get(&Arc::as_ptr(block)).copied().unwrap_or_else(|| {
            let size = block.members.iter().map(|member| packed_size(&member.ty, known)).fold(0, u64::saturating_add);
            known.insert(Arc::as_ptr(block), size);
            size
        }),
        _ => ty.size(),
    }
}
