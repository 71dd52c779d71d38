//! The regions of constructs, and the parameters and edges of the places that jumps go to.

use smallvec::SmallVec;

use super::{Edit, Id, Ids, Module, Span};
use crate::grammar::Op;

/// A place that edges go to: the start of a region, or the end of a construct.
#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    pub params: Span,
    /// May still list edges that were removed.
    pub edges: Span,
    pub regions: Span,
}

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

    pub(super) fn first_edge_arg(&self, edge: Id) -> usize {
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

    /// A new jump of any kind. The operands of a conditional one start with the condition.
    pub fn create_edge(&mut self, op: Op, target: Id, args: &[Id]) -> Id {
        let edge = self.create(op, Id::NONE, args, &[]);
        self.connect(edge, target);
        edge
    }

    /// Makes `edge` one of the edges that go to `target`.
    pub fn connect(&mut self, edge: Id, target: Id) {
        self[edge].target = target;
        self.extend_label(target, |label| &mut label.edges, edge);
    }

    fn extend_label(&mut self, id: Id, list: impl Fn(&mut Label) -> &mut Span, item: Id) {
        let span = *list(self.label_mut(id));
        *list(self.label_mut(id)) = self.ids.push(span, item);
    }

    pub(super) fn label_mut(&mut self, id: Id) -> &mut Label {
        if self[id].label == 0 {
            self[id].label = self.labels.len() as u32;
            self.labels.push(Label::default());
        }
        let index = self[id].label as usize;
        &mut self.labels[index]
    }

    /// Gives a construct or a function one more region, empty.
    pub fn add_region(&mut self, construct: Id) -> Id {
        let region = self.add(Op::Region, Id::NONE);
        self[region].parent = construct;
        if self.regions(construct).is_empty() && self.op(construct) != Op::Function {
            self.constructs.push(construct);
        }
        self.extend_label(construct, |label| &mut label.regions, region);
        if self.op(construct) == Op::Loop {
            self.connect(construct, region);
        }
        region
    }

    /// Removes the regions of a switch that `keep` rejects, with what they hold.
    pub fn retain_regions(&mut self, construct: Id, keep: impl Fn(&Module, Id) -> bool) {
        let mut regions = self.region_list(construct);
        regions.retain(|&mut region| {
            let kept = keep(self, region);
            if !kept {
                self.erase(region, &mut |_| ());
            }
            kept
        });
        self.label_mut(construct).regions = self.ids.add(&regions);
    }

    pub fn swap_arms(&mut self, construct: Id) {
        let regions = self.label_mut(construct).regions;
        self.ids[regions].swap(0, 1);
    }

    /// Turns a loop that never repeats into a block.
    pub fn loop_to_block(&mut self, construct: Id) {
        let body = self.body(construct);
        let first = self.arg_list(construct);
        self.bind_params(body, &first);
        self.set_args(construct, &[]);
        self.label_mut(body).edges = Span::default();
        self.set_op(construct, Op::Block);
        let node = &mut self[construct];
        (node.target, node.flags, node.lits) = Default::default();
    }

    /// Gives a label one more parameter. The caller gives each edge one more argument.
    pub fn add_param(&mut self, label: Id, ty: Id) -> Id {
        let param = self.add(Op::Param, ty);
        self.adopt_param(label, param);
        param
    }

    /// Gives a label a parameter that an edit makes from another value.
    pub fn add_param_for(&mut self, label: Id, model: Id, edit: Edit) -> Id {
        let param = self.add_param(label, self.ty(model));
        self.inherit(param, model, edit);
        self[param].name = self[model].name;
        param
    }

    /// Gives a label a parameter that passes on another's value.
    pub fn add_param_like(&mut self, label: Id, model: Id) -> Id {
        self.add_param_for(label, model, Edit::Copy)
    }

    /// Gives the uses of a parameter to `value`, and returns a new parameter that takes its place.
    pub fn renew_param(&mut self, param: Id, value: Id) -> Id {
        let (label, index) = (self.parent(param), self.param_index(param));
        self.replace_uses(param, value);
        let new = self.add(Op::Param, Id::NONE);
        self[new] = self[param];
        self.set_op(param, Op::Removed);
        let params = self.label_mut(label).params;
        self.ids[params][index] = new;
        new
    }

    /// Makes an existing node the next parameter of a label.
    pub fn adopt_param(&mut self, label: Id, param: Id) {
        let index = self.params(label).len() as u32;
        self.extend_label(label, |label| &mut label.params, param);
        self.set_op(param, Op::Param);
        self.set_lits(param, &[index]);
        self[param].parent = label;
    }

    fn take_params(&mut self, label: Id) -> Ids {
        let params = std::mem::take(&mut self.label_mut(label).params);
        list(&self.ids[params])
    }

    /// Removes the parameters that `keep` rejects, and their arguments. Returns whether there were any.
    pub fn retain_params(&mut self, label: Id, keep: impl Fn(&Module, Id) -> bool) -> bool {
        if self.params(label).iter().all(|&param| keep(self, param)) {
            return false;
        }
        let kept: SmallVec<[bool; 16]> = self.params(label).iter().map(|&param| keep(self, param)).collect();
        for edge in self.edge_list(label) {
            let skip = self.first_edge_arg(edge);
            let args: Ids =
                self.args(edge).enumerate().filter(|&(k, _)| k < skip || kept[k - skip]).map(|x| x.1).collect();
            self.set_args(edge, &args);
        }
        for (param, kept) in self.take_params(label).into_iter().zip(kept) {
            if kept {
                self.adopt_param(label, param);
            } else {
                self.set_op(param, Op::Removed);
            }
        }
        true
    }

    /// Replaces each parameter of a label by a value, and takes the parameters away. Edges keep their arguments.
    pub fn bind_params(&mut self, label: Id, values: &[Id]) {
        let at = if self.op(label) == Op::Region { self.first(label) } else { self.next(label) };
        self.bind_params_before(at, label, values);
    }

    /// The same, where the values are defined only by `at`.
    pub fn bind_params_before(&mut self, at: Id, label: Id, values: &[Id]) {
        for (param, &value) in self.take_params(label).into_iter().zip(values) {
            let value = self.resolve(value);
            if self.loses_non_uniform(param, value) {
                self.turn_into_copy(param, value);
                self.insert_before(at, param);
            } else {
                self.replace_uses(param, value);
                self.set_op(param, Op::Removed);
            }
        }
    }

    /// Sends an edge to another label with other arguments, and returns the edge that took its place.
    pub fn redirect(&mut self, edge: Id, target: Id, values: &[Id]) -> Id {
        let args: Ids = self.args(edge).take(self.first_edge_arg(edge)).chain(values.iter().copied()).collect();
        let new = self.create_edge(self.op(edge), target, &args);
        (self[new].loc, self[new].lits) = (self[edge].loc, self[edge].lits);
        self.insert_before(edge, new);
        self.remove(edge);
        new
    }

    /// Sends the edges to a construct's end straight to where the jump after it goes.
    pub fn thread_through_next_jump(&mut self, construct: Id) {
        let next = self.next(construct);
        for edge in self.edge_list(construct) {
            let through = |value: Id| match self.parent(value) == construct {
                true => self.edge_arg(edge, self.param_index(value)),
                false => value,
            };
            let values: Ids = self.args(next).map(through).collect();
            self.redirect(edge, self.target(next), &values);
        }
    }

    /// Gives a construct results like those of another, and the uses of those.
    pub fn take_over_results(&mut self, construct: Id, from: Id) {
        for old in self.param_list(from) {
            let new = self.add_param_for(construct, old, Edit::Replace);
            self.replace_uses(old, new);
        }
    }
}
