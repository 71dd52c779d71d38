//! Removes the members of a buffer or push-constant block that no code reads or writes.
//!
//! The others keep their offsets and the block keeps its binding, so the application fills it as before.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use crate::grammar::Op;
use crate::ir::{Decoration, Id, Ids, Module, Table};
use crate::pass::{Context, Pass};

pub const TRIM_BLOCKS: Pass = Pass::new("trim-blocks", trim_blocks);

fn trim_blocks(m: &mut Module, _: &mut Context) -> bool {
    // How many nodes have each type, and how often descriptions for a debugger name each global.
    let (mut typed, mut described): (Table<u32>, Table<u32>) = (m.table(), m.table());
    m.nodes_since(0).filter(|&id| !m.is_removed(id)).for_each(|id| typed[m.ty(id).node()] += 1);
    let descriptions = m.globals.iter().filter(|&&global| m.debug_op(global).is_some());
    descriptions.flat_map(|&description| m.args(description)).for_each(|named| described[named] += 1);
    let mut chains = FxHashMap::<Id, Vec<Id>>::default();
    for chain in
        m.find_ops(&[Op::AccessChain, Op::InBoundsAccessChain]).into_iter().filter(|&chain| m.arg_count(chain) > 1)
    {
        chains.entry(m.arg(chain, 0)).or_default().push(chain);
    }

    let mut trimmed = FxHashMap::default();
    for variable in m.globals.clone() {
        use StorageClass::{PushConstant, StorageBuffer, Uniform};
        let (pointer, block) = (m.ty(variable).node(), m.pointee(variable).node());
        let is_block = m.op(variable) == Op::Variable
            && matches!(m.class_of(variable), Some(Uniform | StorageBuffer | PushConstant))
            && m.op(block) == Op::TypeStruct;
        // The type changes in place, so nothing else may have it or be made of it.
        let owns_type = (m.uses(block), typed[block], m.uses(pointer), typed[pointer]) == (1, 0, 0, 1);
        let chains = chains.remove(&variable).unwrap_or_default();
        let is_only_indexed = m.uses(variable) == chains.len() as u32 + described[variable] && !m.is_linked(variable);
        if is_block && owns_type && is_only_indexed {
            trimmed.extend(trim(m, block, &chains).map(|kept| (block, kept)));
        }
    }
    m.member_names.retain_mut(|(ty, member, _)| trimmed.get(ty).is_none_or(|kept| renumber(kept, member)));
    !trimmed.is_empty()
}

/// Gives a member its new index. Returns whether it has one.
fn renumber(kept: &[u32], member: &mut u32) -> bool {
    kept.binary_search(member).map(|index| *member = index as u32).is_ok()
}

/// Returns the old indices of the members that stay, if any go. A block that nothing uses stays whole.
fn trim(m: &mut Module, block: Id, chains: &[Id]) -> Option<Vec<u32>> {
    let members: Vec<u32> = chains.iter().map(|&chain| Some(m.int(m.arg(chain, 1))? as u32)).collect::<Option<_>>()?;
    let mut kept = members.clone();
    kept.sort_unstable();
    kept.dedup();
    if kept.is_empty() || kept.len() == m.arg_count(block) {
        return None;
    }
    for (&chain, mut member) in chains.iter().zip(members) {
        renumber(&kept, &mut member);
        let index = m.constant(m.ty(m.arg(chain, 1)), member.into());
        m.set_arg(chain, 1, index);
    }
    let types: Ids = kept.iter().map(|&member| m.arg(block, member as usize)).collect();
    m.set_args(block, &types);
    let mut decorations: Vec<Decoration> = m.decorations(block).to_vec();
    decorations.retain_mut(|decoration| decoration.member.as_mut().is_none_or(|member| renumber(&kept, member)));
    m.set_decorations(block, decorations);
    Some(kept)
}
