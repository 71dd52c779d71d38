//! Edits that keep the lists, the use counts and the edges of labels right.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::module::{Label, Node};
use super::{Flags, Id, Ids, Module, Span};
use crate::grammar::Op;

impl Module {
    /// A new instruction that is in no region yet.
    pub fn create(&mut self, op: Op, ty: Id, args: &[Id], lits: &[u32]) -> Id {
        let (id, args, lits) = (self.add(op, ty), self.ids.add(args), self.words.add(lits));
        self.define(id, op, ty, args, lits);
        id
    }

    /// Fills in a node that has no operands yet.
    #[inline(always)]
    pub fn define(&mut self, id: Id, op: Op, ty: Id, args: Span, lits: Span) {
        self.set_op(id, op);
        let node = &mut self[id];
        (node.ty, node.lits) = (ty, lits);
        self.own_args(id, args);
    }

    /// Gives a node that has no operands this list of them.
    #[inline(always)]
    fn own_args(&mut self, id: Id, args: Span) {
        self[id].args = args;
        for arg in &mut self.ids[args] {
            while let Some(next) = self.forward[arg.index()].get() {
                *arg = next;
            }
            self.nodes[arg.index()].uses += 1;
        }
    }

    pub fn set_lits(&mut self, id: Id, lits: &[u32]) {
        self[id].lits = self.words.add(lits);
    }

    /// Gives a node the literals of another.
    pub fn copy_lits(&mut self, id: Id, from: Id) {
        self[id].lits = self[from].lits;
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

    fn label_mut(&mut self, id: Id) -> &mut Label {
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
        self.extend_label(construct, |label| &mut label.regions, region);
        if self.op(construct) == Op::Loop {
            self.connect(construct, region);
        }
        region
    }

    /// Removes the regions of a switch that `keep` rejects, with what they hold.
    pub fn retain_regions(&mut self, construct: Id, keep: impl Fn(&Module, Id) -> bool) {
        let mut regions = Ids::from_slice(self.regions(construct));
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

    /// Gives a label a parameter with the type and the decorations of another.
    pub fn add_param_like(&mut self, label: Id, model: Id) -> Id {
        let param = self.add_param(label, self.ty(model));
        (self[param].attrs, self[param].name) = (self[model].attrs, self[model].name);
        param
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
        Ids::from_slice(&self.ids[params])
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

    pub fn set_args(&mut self, id: Id, args: &[Id]) {
        self.release_args(id, &mut |_| ());
        let args = self.ids.add(args);
        self.own_args(id, args);
    }

    /// Makes an instruction another operation, and removes what only its old operands kept alive.
    pub fn rewrite(&mut self, inst: Id, op: Op, args: &[Id], lits: &[u32]) {
        let old = self.arg_list(inst);
        self.set_args(inst, args);
        self.set_op(inst, op);
        self.set_lits(inst, lits);
        self.drop_assertions(inst);
        self.remove_unused(old);
    }

    pub fn push_arg(&mut self, id: Id, arg: Id) {
        let arg = self.resolve(arg);
        self[arg].uses += 1;
        self[id].args = self.ids.push(self[id].args, arg);
    }

    pub fn set_arg(&mut self, id: Id, index: usize, arg: Id) {
        let (old, arg) = (self.arg(id, index), self.resolve(arg));
        self[old].uses -= 1;
        self[arg].uses += 1;
        let args = self[id].args;
        self.ids[args][index] = arg;
    }

    /// Makes the way to each operand short again: replacements lengthen it.
    #[inline]
    pub fn compress_args(&mut self, id: Id) {
        let args = self[id].args;
        for arg in &mut self.ids[args] {
            while let Some(next) = self.forward[arg.index()].get() {
                *arg = next;
            }
        }
    }

    fn release_args(&mut self, id: Id, unused: &mut impl FnMut(Id)) {
        let args = std::mem::take(&mut self[id].args);
        for index in 0..args.len() {
            let arg = self.resolve(self.ids.get(args, index));
            self[arg].uses -= 1;
            if self[arg].uses == 0 {
                unused(arg);
            }
        }
    }

    /// Makes every use of `old` a use of `new`, in constant time.
    pub fn replace_uses(&mut self, old: Id, new: Id) {
        let new = self.resolve(new);
        debug_assert!(old != new && self.forward[old.index()].is_none());
        self.forward[old.index()] = new;
        self[new].uses += std::mem::take(&mut self[old].uses);
    }

    /// Whether using `new` for `old` would drop a NonUniform mark that a resource access may rely on.
    pub fn loses_non_uniform(&self, old: Id, new: Id) -> bool {
        self.has(old, Flags::NON_UNIFORM) && !self.has(new, Flags::NON_UNIFORM) && !self.is_constant(new)
    }

    fn turn_into_copy(&mut self, id: Id, value: Id) {
        self.set_op(id, Op::CopyObject);
        self.set_lits(id, &[]);
        self.set_args(id, &[value]);
    }

    /// Puts a value in an instruction's place, and returns the instruction that follows.
    pub fn replace(&mut self, inst: Id, value: Id) -> Id {
        if self.loses_non_uniform(inst, self.resolve(value)) {
            self.turn_into_copy(inst, value);
            return self.next(inst);
        }
        self.replace_uses(inst, value);
        self.remove_with_operands(inst)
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

    fn link(&mut self, region: Id, prev: Id, next: Id, inst: Id) {
        let node = &mut self[inst];
        (node.parent, node.prev, node.next) = (region, prev, next);
        self[prev.get().unwrap_or(region)].next = inst;
        self[next.get().unwrap_or(region)].prev = inst;
    }

    fn unlink(&mut self, inst: Id) {
        let Node { parent, prev, next, .. } = self[inst];
        if parent.is_some() {
            self[prev.get().unwrap_or(parent)].next = next;
            self[next.get().unwrap_or(parent)].prev = prev;
        }
    }

    pub fn append(&mut self, region: Id, inst: Id) {
        self.link(region, self.terminator(region), Id::NONE, inst);
    }

    pub fn append_jump(&mut self, region: Id, target: Id, args: &[Id]) -> Id {
        let jump = self.create_edge(Op::Jump, target, args);
        self.append(region, jump);
        jump
    }

    pub fn append_unreachable(&mut self, region: Id) {
        let unreachable = self.create(Op::Unreachable, Id::NONE, &[], &[]);
        self.append(region, unreachable);
    }

    pub fn insert_before(&mut self, at: Id, inst: Id) {
        self.link(self.parent(at), self.prev(at), at, inst);
    }

    pub fn move_before(&mut self, at: Id, inst: Id) {
        self.unlink(inst);
        self.insert_before(at, inst);
    }

    pub fn move_to_start(&mut self, region: Id, inst: Id) {
        self.unlink(inst);
        self.insert_before(self.first(region), inst);
    }

    /// Moves the instructions from `from` up to but not including `until` (none: to the end) before `at`.
    pub fn move_range_before(&mut self, at: Id, mut from: Id, until: Id) {
        while from != until {
            let next = self.next(from);
            self.move_before(at, from);
            from = next;
        }
    }

    /// Moves `from` and all that follows it to the end of another region.
    pub fn move_rest(&mut self, region: Id, mut from: Id) {
        while from.is_some() {
            let next = self.next(from);
            self.unlink(from);
            self.append(region, from);
            from = next;
        }
    }

    /// Removes an instruction with the regions that it holds, and returns the instruction that followed.
    pub fn remove(&mut self, inst: Id) -> Id {
        self.unlink(inst);
        self.erase(inst, &mut |_| ());
        self.next(inst)
    }

    /// Removes `from` and all that follows it.
    pub fn remove_rest(&mut self, mut from: Id) {
        while from.is_some() {
            from = self.remove(from);
        }
    }

    /// Ends a region before `from`, with a jump.
    pub fn cut_with_jump(&mut self, from: Id, target: Id, args: &[Id]) -> Id {
        let jump = self.create_edge(Op::Jump, target, args);
        self[jump].loc = self[from].loc;
        self.insert_before(from, jump);
        self.remove_rest(from);
        jump
    }

    /// Removes what follows a construct whose end nothing reaches. Returns whether there was anything.
    pub fn cut_after(&mut self, construct: Id) -> bool {
        let next = self.next(construct);
        if self.op(next) == Op::Unreachable && self.params(construct).is_empty() {
            return false;
        }
        self.remove_rest(next);
        self.retain_params(construct, |_, _| false);
        self.append_unreachable(self.parent(construct));
        true
    }

    /// Makes a block around nothing yet, before a construct, and makes its results stand for the construct's.
    pub fn block_in_place_of(&mut self, construct: Id) -> (Id, Id) {
        let (block, body) = self.before(construct).block();
        for old in Ids::from_slice(self.params(construct)) {
            let new = self.add_param_like(block, old);
            self.replace_uses(old, new);
        }
        (block, body)
    }

    /// Removes an instruction, then every producer that this leaves unused and that has no effect.
    ///
    /// Returns a cursor to where it stood: the first surviving instruction after it, or none at the end of its region.
    /// Producers stand before their users, so the cursor is valid whichever neighbours went too.
    pub fn remove_with_operands(&mut self, inst: Id) -> Id {
        let mut work = Ids::new();
        self.unlink(inst);
        self.erase(inst, &mut |unused| work.push(unused));
        self.remove_unused(work);
        self.next(inst)
    }

    /// Removes those of `work` that are unused and have no effect, and what dies with them.
    pub fn remove_unused(&mut self, mut work: Ids) {
        while let Some(value) = work.pop() {
            if self.uses(value) == 0 && !self.is_global(value) && self.rough_effect(value).is_removable() {
                self.unlink(value);
                self.erase(value, &mut |unused| work.push(unused));
            }
        }
    }

    pub(super) fn erase(&mut self, id: Id, unused: &mut impl FnMut(Id)) {
        self.release_args(id, unused);
        if self.op(id) == Op::Region {
            let mut inst = self.first(id);
            while inst.is_some() {
                self.erase(inst, unused);
                inst = self.next(inst);
            }
        }
        self.set_op(id, Op::Removed);
        if self[id].label != 0 {
            let Label { params, regions, .. } = std::mem::take(self.label_mut(id));
            (0..params.len()).for_each(|index| self.set_op(self.ids.get(params, index), Op::Removed));
            (0..regions.len()).for_each(|index| self.erase(self.ids.get(regions, index), unused));
        }
    }

    /// Puts the instructions of one region of a construct in the construct's place, and drops its other regions.
    /// No edge in that region but its terminator may go to the construct's end.
    ///
    /// Returns the instruction that now stands in its place.
    pub fn dissolve(&mut self, construct: Id, region: Id) -> Id {
        let (mut first, last) = (self.first(region), self.terminator(region));
        self.move_range_before(construct, first, last);
        if self.target(last) != construct {
            self.move_before(construct, last);
            self.remove_rest(construct);
            return first;
        }
        self.bind_params(construct, &self.edge_args(last));
        let next = self.remove_with_operands(construct);
        if first == last {
            return next;
        }
        // A removed instruction still knows the one that followed it.
        while self.is_removed(first) {
            first = self.next(first);
        }
        first
    }
}
