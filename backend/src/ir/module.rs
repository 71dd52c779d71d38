//! The module and its arena of nodes.

use cranelift_entity::EntityRef;
use spirv::StorageClass;
use std::ops::{Index, IndexMut};

use super::{AttrTable, Debug, Flags, HashIndex, Id, Ids, Label, Lits, Name, Node, Pool, Span, Table, Ty, TypeFacts};
use crate::grammar::Op;

/// How many blank nodes are made at a time.
const BLANK_NODES: usize = 64;

/// About as many as the core's opcodes and our own.
pub(super) const MET_OPS: usize = 512;

/// An instruction that stands before the types and has no result, such as an entry point.
#[derive(Clone)]
pub struct Directive {
    pub op: Op,
    pub ids: Ids,
    pub lits: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Legality {
    Legal,
    /// It has offsets that are not constants, and may be meant for a device that allows them.
    Doubtful,
    Illegal,
}

/// A field that names nodes needs a line in `compact.rs`, which renumbers them.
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
    pub fixed: Table<bool>,
    /// Whether the module has a cooperative matrix type.
    pub has_cooperative: bool,
    /// The import of GLSL.std.450, if there is one.
    pub glsl: Id,
    /// The constant that is decorated as the workgroup's size, if there is one.
    pub size_constant: Id,
    /// The counts of workgroups, if the caller has promised them.
    pub groups: Option<[u32; 3]>,
    pub(super) attrs: AttrTable,
    /// The first `count` are in use. The others are blank, so that making a node writes little.
    pub(super) nodes: Vec<Node>,
    pub(super) count: u32,
    /// How many dead ones compacting has dropped.
    pub(super) dropped: usize,
    /// The opcodes once more, side by side, so that a search through them is quick.
    pub(super) ops: Vec<Op>,
    /// By an opcode's low bits, whether any node has ever had it. Most searches need look no further.
    pub(super) met: [bool; MET_OPS],
    /// The value that took a node's place.
    pub(super) forward: Vec<Id>,
    pub(super) labels: Vec<Label>,
    /// All that were ever given a region, in that order.
    pub(super) constructs: Vec<Id>,
    pub(super) facts: Table<TypeFacts>,
    pub(super) interned: HashIndex,
}

impl Index<Id> for Module {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<Id> for Module {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.index()]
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
            fixed: Table::new(),
            has_cooperative: false,
            glsl: Id::NONE,
            size_constant: Id::NONE,
            groups: None,
            attrs: AttrTable::default(),
            // With room for what inlining and unrolling add, as growing copies them all.
            nodes: Vec::with_capacity(capacity + (2 * words.len()).min(1 << 16)),
            count: 1,
            dropped: 0,
            ops: Vec::with_capacity(capacity),
            met: [false; MET_OPS],
            forward: Vec::with_capacity(capacity),
            labels: Vec::with_capacity(capacity / 16),
            constructs: Vec::new(),
            facts: Table::with_capacity(capacity.min(256)),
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
        Id::from_u32(self.count - 1)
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
    pub(super) fn add(&mut self, op: Op, ty: Ty) -> Id {
        let id = self.add_blank();
        self.set_op(id, op);
        self[id].ty = ty;
        id
    }

    pub fn set_op(&mut self, id: Id, op: Op) {
        (self[id].op, self.ops[id.index()]) = (op, op);
        self.met[op.number() as usize % MET_OPS] = true;
    }

    pub fn node_count(&self) -> usize {
        self.count as usize
    }

    /// How many nodes reading and the passes have made: the measure for budgets, which compacting must not move.
    pub fn size(&self) -> usize {
        self.node_count() + self.dropped
    }

    /// The nodes that were made since there were `count`.
    pub fn nodes_since(&self, count: usize) -> impl Iterator<Item = Id> + use<> {
        (count as u32..self.count).map(Id::from_u32)
    }

    /// A table with room for every node so far.
    pub fn table<T: Clone + Default>(&self) -> Table<T> {
        let mut table = Table::with_capacity(self.nodes.len());
        table.resize(self.nodes.len());
        table
    }
}
