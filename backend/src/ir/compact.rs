//! Closes the gaps that dead nodes leave in a large module.
//!
//! Promotion and unrolling kill most nodes. Once the arena outgrows the processor's caches, each step of a walk waits
//! for memory, and each table and each new node takes fresh pages. The live nodes keep their order, so passes that
//! sort by id choose as they would have.

use cranelift_entity::EntityRef;

use super::{HashIndex, Id, Label, Module, Table, Ty, TypeFacts};
use crate::grammar::Op;

/// About two megabytes of them. With fewer, moving them costs more than it saves.
const MANY_NODES: usize = 1 << 15;

#[cfg(test)]
thread_local! {
    /// Makes small modules count as sparse too.
    pub static ALWAYS_SPARSE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Whether the module has many nodes, of which a third are dead and could go. Code without constructs is not walked
/// often enough to repay that, and debug information names nodes anywhere.
pub fn is_sparse(m: &Module) -> bool {
    #[cfg(test)]
    if ALWAYS_SPARSE.get() {
        return m.debug.set.is_none();
    }
    let dead = |ops: &[Op]| ops.iter().map(|&op| u32::from(op == Op::Removed)).sum::<u32>() as usize;
    m.node_count() > MANY_NODES
        && m.debug.set.is_none()
        && m.has_constructs()
        && dead(&m.ops[first_movable(m)..m.node_count()]) > m.node_count() / 3
}

/// Lines, decorations and the names of members keep the ids that they name. Those come early in any valid module.
fn first_movable(m: &Module) -> usize {
    let operands = m.attrs.pool.iter().flat_map(|decoration| m.ids[decoration.ids].iter().copied());
    let structs = m.member_names.iter().map(|&(ty, ..)| ty);
    m.with_op(Op::String).chain(operands).chain(structs).max().unwrap_or_default().index() + 1
}

/// Returns the new id of each node, and none for one that was removed.
pub fn compact(m: &mut Module) -> Table<Id> {
    let (fixed, mut places, mut count) = (first_movable(m), m.table::<Id>(), 0);
    for id in m.nodes_since(0) {
        let is_live = m.ops[id.index()] != Op::Removed;
        places[id] = if is_live { Id::new(count) } else { Id::NONE };
        count += usize::from(is_live || id.index() < fixed);
    }
    move_lists(m, &places);
    let interned: Vec<Id> = m.interned.nodes().filter_map(|global| places[global].get()).collect();
    move_nodes(m, &places, fixed);
    m.dropped += m.node_count() - count;
    m.truncate(count);
    m.interned = HashIndex::with_capacity(interned.len());
    interned.into_iter().for_each(|global| m.interned.add(m.value_hash(global), global));
    places
}

/// Renames the nodes in all that is not a node.
fn move_lists(m: &mut Module, places: &Table<Id>) {
    let moved_type = |ty: Ty| Ty::from_node(places[ty.node()]);
    let facts = std::mem::take(&mut m.facts);
    for &global in m.globals.iter().filter(|&&global| m.nodes[global.index()].ty.is_none() && places[global].is_some())
    {
        let TypeFacts { lane, pointee, .. } = facts[global];
        m.facts[places[global]] = TypeFacts { lane: moved_type(lane), pointee: moved_type(pointee), ..facts[global] };
    }
    m.fixed = m.fixed.iter().filter(|&(_, &is_fixed)| is_fixed).map(|(id, _)| (places[id], true)).collect();
    for list in [&mut m.globals, &mut m.constructs] {
        *list = list.iter().filter_map(|&id| places[id].get()).collect();
    }
    let mut directives = std::mem::take(&mut m.directives);
    directives.iter_mut().flat_map(|directive| &mut directive.ids).for_each(|id| *id = places[m.resolve(*id)]);
    m.directives = directives;
    m.functions.iter_mut().chain([&mut m.glsl, &mut m.size_constant]).for_each(|id| *id = places[*id]);
    for &Label { params, edges, regions } in &m.labels {
        [params, edges, regions].into_iter().for_each(|list| m.ids[list].iter_mut().for_each(|id| *id = places[*id]));
    }
}

fn move_nodes(m: &mut Module, places: &Table<Id>, fixed: usize) {
    let mut forward = vec![Id::NONE; m.forward.len()];
    for id in m.nodes_since(1) {
        let place = if id.index() < fixed { id } else { places[id] };
        if place.is_none() {
            continue;
        }
        if m.is_replaced(id) {
            forward[place.index()] = places[m.resolve(id)];
        }
        m.compress_args(id);
        let mut node = m[id];
        m.ids[node.args].iter_mut().for_each(|arg| *arg = places[*arg]);
        [node.parent, node.prev, node.next, node.target] =
            [node.parent, node.prev, node.next, node.target].map(|id| places[id]);
        node.ty = Ty::from_node(places[node.ty.node()]);
        (m[place], m.ops[place.index()]) = (node, node.op);
    }
    m.forward = forward;
}
