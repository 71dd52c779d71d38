//! Giving constructs regions, and labels parameters and edges.

use smallvec::SmallVec;

use crate::grammar::Op;
use crate::ir::{Edit, Id, Ids, Label, Module, Span, Ty};

impl Module {
    /// A new jump of any kind. The operands of a conditional one start with the condition.
    pub fn create_edge(&mut self, op: Op, target: Id, args: &[Id]) -> Id {
        let edge = self.create(op, Ty::NONE, args, &[]);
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
        let region = self.add(Op::Region, Ty::NONE);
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
    pub fn add_param(&mut self, label: Id, ty: Ty) -> Id {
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
        let new = self.add(Op::Param, Ty::NONE);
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
        let params = self.param_list(label);
        self.label_mut(label).params = Span::default();
        params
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
}
