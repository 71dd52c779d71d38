//! The arena of nodes, and how to read it.

use std::ops::{Index, IndexMut};

use cranelift_entity::entity_impl;
use smallvec::SmallVec;
use spirv::{Capability, StorageClass};

use super::attrs::AttrTable;
use super::labels::Label;
use super::location::Debug;
use super::types::TypeFacts;
use super::{Attrs, Flags, HashIndex, Legality, Loc, Name, Pool, Span};
use crate::grammar::{Effect, Op};

/// How many operations of an expression are looked at before it is taken to vary.
const MAX_EXPRESSION: usize = 64;
/// How many blank nodes are made at a time.
const BLANK_NODES: usize = 64;
/// About as many as the core's opcodes and our own.
pub(super) const MET_OPS: usize = 512;

/// Names a node.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);
entity_impl!(Id, "%");

impl Id {
    /// No node: the type of what has no value, the parent of a global, the end of a list.
    pub const NONE: Id = Id(0);
    pub(super) const MAX: Id = Id(u32::MAX);

    pub fn is_some(self) -> bool {
        self != Id::NONE
    }

    pub fn is_none(self) -> bool {
        self == Id::NONE
    }

    pub fn get(self) -> Option<Id> {
        self.is_some().then_some(self)
    }
}

pub type Ids = SmallVec<[Id; 4]>;
pub type Lits = SmallVec<[u32; 4]>;

#[derive(Clone, Copy, Default)]
pub struct Node {
    op: Op,
    pub ty: Id,
    pub(super) attrs: Attrs,
    pub loc: Loc,
    pub name: Name,
    /// What is known of the memory behind a variable, or of the shape of a loop.
    pub flags: Flags,
    /// The literal operands. The grammar says where they stand among the ids.
    pub(super) lits: Span,
    pub(super) args: Span,
    /// An instruction's region, a region's construct or function, a parameter's label.
    pub(super) parent: Id,
    /// The neighbours of an instruction; the last and first instructions of a region.
    pub(super) prev: Id,
    pub(super) next: Id,
    /// The label that an edge goes to.
    pub(super) target: Id,
    pub(super) label: u32,
    pub(super) uses: u32,
}

impl Node {
    /// What a copy of an instruction keeps beside its operands.
    pub(super) fn marks(&self) -> (Attrs, Loc, Name, Flags) {
        (self.attrs, self.loc, self.name, self.flags)
    }

    pub(super) fn set_marks(&mut self, marks: (Attrs, Loc, Name, Flags)) {
        (self.attrs, self.loc, self.name, self.flags) = marks;
    }
}

/// An instruction that stands before the types and has no result, such as an entry point.
#[derive(Clone)]
pub struct Directive {
    pub op: Op,
    pub ids: Ids,
    pub lits: Span,
}

#[derive(Clone)]
pub struct Module {
    pub version: u32,
    pub generator: u32,
    pub directives: Vec<Directive>,
    /// Imports, strings, types, constants and variables, each after what it names.
    pub globals: Vec<Id>,
    pub functions: Ids,
    /// All literals and names: the words that were read, and then those that passes made. Nodes may share a list.
    pub words: Pool<u32>,
    /// The operands of nodes and decorations, and the lists of labels. It starts with a place for each word that was read.
    pub ids: Pool<Id>,
    /// The struct, index and name of each named member, sorted by struct.
    pub member_names: Vec<(Id, u32, Name)>,
    pub debug: Debug,
    /// The union of the flags of all decorations.
    pub decorated: Flags,
    /// The widths in bytes, as a mask, of the integers and of the floats that may only be stored and converted.
    pub storage_only: [u32; 2],
    /// The widths in bytes, as a mask, of the floats for which an entry point asks to flush or to round to zero.
    pub special_floats: u32,
    /// At most how deep the regions that were read nest, once all calls are inlined.
    pub nesting: usize,
    /// Sorted.
    pub capabilities: Lits,
    /// The [`Flags::SHARED`] of all declarations in each storage class, and under none those of the whole module.
    /// Empty if there are none.
    pub shared_by_class: Vec<(Option<StorageClass>, Flags)>,
    /// Whether the code may run in a fragment shader.
    pub may_have_helpers: bool,
    /// As it was read.
    pub legality: Legality,
    /// Whether anything is decorated Invariant.
    pub has_invariant: bool,
    /// See [`Module::is_fixed`].
    pub fixed: super::Table<bool>,
    /// Whether the module has a cooperative matrix type.
    pub has_cooperative: bool,
    /// The import of GLSL.std.450, if there is one.
    pub glsl: Id,
    /// The constant that is decorated as the workgroup's size, if there is one.
    pub size_constant: Id,
    pub(super) attrs: AttrTable,
    /// The first `count` are in use. The others are blank, so that making a node writes little.
    pub(super) nodes: Vec<Node>,
    pub(super) count: u32,
    /// How many of them repacking made, and the first that it made last time.
    pub(super) repacked: usize,
    pub(super) packed_from: usize,
    /// The opcodes once more, side by side, so that a search through them is quick.
    pub(super) ops: Vec<Op>,
    /// By an opcode's low bits, whether any node has ever had it. Most searches need look no further.
    pub(super) met: [bool; MET_OPS],
    /// The value that took a node's place.
    pub(super) forward: Vec<Id>,
    pub(super) labels: Vec<Label>,
    /// All that were ever given a region, in that order.
    pub(super) constructs: Vec<Id>,
    pub(super) facts: super::Table<TypeFacts>,
    pub(super) interned: HashIndex,
}

impl Index<Id> for Module {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl IndexMut<Id> for Module {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}

impl Module {
    /// An empty module, into which these words are to be read.
    pub fn new(version: u32, generator: u32, words: &[u32]) -> Module {
        let capacity = words.len() / 2 + 2 * BLANK_NODES;
        let mut module = Module {
            version,
            generator,
            directives: Vec::with_capacity(16),
            globals: Vec::with_capacity(capacity.min(128)),
            functions: Ids::new(),
            words: Pool::new(words.iter().copied(), capacity / 3),
            ids: Pool::new(std::iter::repeat_n(Id::NONE, words.len() + 1), 2 * capacity),
            member_names: Vec::with_capacity(32),
            debug: Debug::default(),
            decorated: Flags::default(),
            storage_only: [0; 2],
            special_floats: 0,
            nesting: 0,
            capabilities: Lits::new(),
            shared_by_class: Vec::new(),
            may_have_helpers: false,
            legality: Legality::Legal,
            has_invariant: false,
            fixed: super::Table::new(),
            has_cooperative: false,
            glsl: Id::NONE,
            size_constant: Id::NONE,
            attrs: AttrTable::default(),
            // With room for what inlining and unrolling add, as growing copies them all.
            nodes: Vec::with_capacity(capacity + (2 * words.len()).min(1 << 16)),
            count: 1,
            repacked: 0,
            packed_from: 0,
            ops: Vec::with_capacity(capacity),
            met: [false; MET_OPS],
            forward: Vec::with_capacity(capacity),
            labels: Vec::with_capacity(capacity / 16),
            constructs: Vec::new(),
            facts: super::Table::with_capacity(capacity.min(256)),
            interned: HashIndex::with_capacity((capacity / 8).min(256)),
        };
        module.make_blanks();
        module.set_op(Id::NONE, Op::Removed);
        module.labels.push(Label::default());
        module
    }

    /// A node that is yet to be defined.
    #[inline(always)]
    pub fn add_blank(&mut self) -> Id {
        if self.count as usize == self.nodes.len() {
            self.make_blanks();
        }
        self.count += 1;
        Id(self.count - 1)
    }

    #[inline(never)]
    fn make_blanks(&mut self) {
        self.resize((self.node_count() + 1).next_multiple_of(BLANK_NODES));
    }

    fn resize(&mut self, size: usize) {
        self.nodes.resize(size, Node::default());
        self.ops.resize(size, Op::Removed);
        self.forward.resize(size, Id::NONE);
    }

    /// Forgets all but the first nodes.
    pub(super) fn truncate(&mut self, count: usize) {
        self.resize(count);
        self.count = count as u32;
        self.make_blanks();
    }

    #[inline]
    pub fn add(&mut self, op: Op, ty: Id) -> Id {
        let id = self.add_blank();
        self.set_op(id, op);
        self[id].ty = ty;
        id
    }

    pub fn node_count(&self) -> usize {
        self.count as usize
    }

    /// The nodes that were made since there were `count`.
    pub fn nodes_since(&self, count: usize) -> impl Iterator<Item = Id> + use<> {
        (count as u32..self.count).map(Id)
    }

    /// A table with room for every node so far.
    pub fn table<T: Clone + Default>(&self) -> super::Table<T> {
        let mut table = super::Table::with_capacity(self.nodes.len());
        table.resize(self.nodes.len());
        table
    }

    /// Follows replacements to the value that stands for `id` now.
    pub fn resolve(&self, mut id: Id) -> Id {
        while let Some(next) = self.forward[id.0 as usize].get() {
            id = next;
        }
        id
    }

    pub(super) fn is_replaced(&self, id: Id) -> bool {
        self.forward[id.0 as usize].is_some()
    }

    pub fn op(&self, id: Id) -> Op {
        self[id].op
    }

    pub fn set_op(&mut self, id: Id, op: Op) {
        (self[id].op, self.ops[id.0 as usize]) = (op, op);
        self.met[op.number() as usize % MET_OPS] = true;
    }

    pub fn ty(&self, id: Id) -> Id {
        self[id].ty
    }

    /// An id operand, or none past the last.
    #[inline]
    pub fn arg(&self, id: Id, index: usize) -> Id {
        self.resolve(self.ids.get(self[id].args, index))
    }

    #[inline]
    pub fn args(&self, id: Id) -> impl DoubleEndedIterator<Item = Id> + ExactSizeIterator + Clone {
        self.ids[self[id].args].iter().map(|&arg| self.resolve(arg))
    }

    /// The operands, of which some may have been replaced.
    #[inline]
    pub fn stored_args(&self, id: Id) -> &[Id] {
        &self.ids[self[id].args]
    }

    pub fn arg_count(&self, id: Id) -> usize {
        self[id].args.len()
    }

    pub fn arg_list(&self, id: Id) -> Ids {
        let mut args = Ids::new();
        self.args(id).for_each(|arg| args.push(arg));
        args
    }

    /// The literal operands.
    #[inline]
    pub fn lits(&self, id: Id) -> &[u32] {
        &self.words[self[id].lits]
    }

    pub fn uses(&self, id: Id) -> u32 {
        self[id].uses
    }

    pub fn is_removed(&self, id: Id) -> bool {
        self.op(id) == Op::Removed
    }

    pub fn is_global(&self, id: Id) -> bool {
        self[id].parent.is_none()
    }

    pub fn parent(&self, id: Id) -> Id {
        self[id].parent
    }

    pub fn next(&self, inst: Id) -> Id {
        self[inst].next
    }

    pub fn prev(&self, inst: Id) -> Id {
        self[inst].prev
    }

    pub fn first(&self, region: Id) -> Id {
        self[region].next
    }

    pub fn terminator(&self, region: Id) -> Id {
        self[region].prev
    }

    /// The region in which a value is defined; none for a global.
    #[inline]
    pub fn region_of(&self, value: Id) -> Id {
        let parent = self.parent(value);
        if self.op(parent).is_construct() && self.op(value) == Op::Param { self.parent(parent) } else { parent }
    }

    /// Whether `node` is `ancestor` or lies inside it. A construct's results count as inside it.
    pub fn contains(&self, ancestor: Id, mut node: Id) -> bool {
        while node.is_some() && node != ancestor {
            node = self.parent(node);
        }
        node.is_some()
    }

    /// Whether a value is defined outside a loop, or is computed in it, safely, from such values alone.
    pub fn is_invariant(&self, construct: Id, value: Id) -> bool {
        let (body, mut work) = (self.body(construct), Ids::from_elem(value, 1));
        for _ in 0..MAX_EXPRESSION {
            match work.pop() {
                None => return true,
                Some(value) if !self.contains(body, value) => {}
                Some(value) if self.effect(value) == Effect::Speculatable => work.extend(self.args(value)),
                Some(_) => return false,
            }
        }
        false
    }

    /// Whether the module declares a capability in so many words.
    pub fn has_capability(&self, capability: Capability) -> bool {
        self.capabilities.binary_search(&(capability as u32)).is_ok()
    }

    /// Whether an Invariant output depends on an instruction or a construct. Another shader that computes the same
    /// must get the same code, so no choice that weighs the code around it may change it, and no inexact rule.
    #[inline]
    pub fn is_fixed(&self, id: Id) -> bool {
        self.has_invariant && self.fixed[id]
    }

    /// The region of each function.
    pub fn bodies(&self) -> Ids {
        self.functions.iter().map(|&function| self.body(function)).collect()
    }

    /// The functions that are entry points.
    pub fn entry_points(&self) -> impl Iterator<Item = Id> {
        self.directives.iter().filter(|directive| directive.op == Op::EntryPoint).map(|directive| directive.ids[0])
    }
}
