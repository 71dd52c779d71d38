//! The regions of constructs, and the parameters and edges of the places that jumps go to.

use crate::ir::{Id, Ids, Module};

/// For the usual lengths, `Ids::from_slice` is slower: it calls `memcpy`.
#[inline]
fn list(ids: &[Id]) -> Ids {
    match ids.len() {
        length @ ..=4 => Ids::from_buf_and_len([0, 1, 2, 3].map(|k| ids.get(k).copied().unwrap_or_default()), length),
        _ => Ids::from_slice(ids),
    }
}

impl Module {
    pub fn regions(&self, construct: Id) -> &[Id] {
        &self.ids[self.labels[self[construct].label as usize].regions]
    }

    pub fn region_list(&self, construct: Id) -> Ids {
        list(self.regions(construct))
    }

    /// The only region of a function, a loop or a block.
    pub fn body(&self, construct: Id) -> Id {
        self.regions(construct)[0]
    }

    /// The two regions of an if.
    pub fn arms(&self, construct: Id) -> [Id; 2] {
        let regions = self.regions(construct);
        [regions[0], regions[1]]
    }

    /// The parameters of a region, or the results of a construct.
    pub fn params(&self, label: Id) -> &[Id] {
        &self.ids[self.labels[self[label].label as usize].params]
    }

    pub fn param_list(&self, label: Id) -> Ids {
        list(self.params(label))
    }

    /// A parameter's place among those of its label.
    pub fn param_index(&self, param: Id) -> usize {
        self.lits(param)[0] as usize
    }

    /// The edges that go to a label. A loop is itself the first edge to its region.
    pub fn edges(&self, label: Id) -> impl Iterator<Item = Id> + Clone {
        self.ids[self.labels[self[label].label as usize].edges].iter().copied().filter(|&edge| !self.is_removed(edge))
    }

    pub fn edge_list(&self, label: Id) -> Ids {
        self.edges(label).collect()
    }

    /// Whether any edge goes to a label.
    pub fn is_reached(&self, label: Id) -> bool {
        self.edges(label).next().is_some()
    }

    /// The label that an edge goes to; none for any other instruction.
    pub fn target(&self, edge: Id) -> Id {
        self[edge].target
    }

    pub(in crate::ir) fn first_edge_arg(&self, edge: Id) -> usize {
        usize::from(self.op(edge).is_conditional_jump())
    }

    /// What an edge passes to one parameter of its label.
    pub fn edge_arg(&self, edge: Id, index: usize) -> Id {
        self.arg(edge, self.first_edge_arg(edge) + index)
    }

    pub fn edge_args(&self, edge: Id) -> Ids {
        self.args(edge).skip(self.first_edge_arg(edge)).collect()
    }

    /// The values that the edges pass to a parameter.
    pub fn sources(&self, param: Id) -> impl Iterator<Item = Id> + Clone {
        let index = self.param_index(param);
        self.edges(self.parent(param)).map(move |edge| self.edge_arg(edge, index))
    }

    /// The jump that repeats a loop, if it has one.
    pub fn back_edge(&self, construct: Id) -> Option<Id> {
        let body = self.body(construct);
        Some(self.terminator(body)).filter(|&last| self.target(last) == body)
    }

    /// Whether new phis may stand for the parameters of a label.
    pub fn can_merge_params(&self, label: Id) -> bool {
        self.params(label).iter().all(|&param| self.can_merge(self.ty(param)))
    }

    /// Whether selects may.
    pub fn can_select_params(&self, label: Id) -> bool {
        self.params(label).iter().all(|&param| self.can_select(self.ty(param)))
    }

    /// Whether the arm of an if goes on to what follows the if.
    pub fn falls_through(&self, arm: Id) -> bool {
        self.target(self.terminator(arm)) == self.parent(arm)
    }

    /// Whether a region holds nothing but its terminator.
    pub fn is_bare(&self, region: Id) -> bool {
        self.first(region) == self.terminator(region)
    }
}
