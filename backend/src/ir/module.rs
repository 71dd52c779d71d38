//! The arena of nodes, and how to read it.

use std::ops::{Index, IndexMut};

use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::attrs::AttrTable;
use super::location::Debug;
use super::types::TypeFacts;
use super::{Attrs, Flags, Loc, Pool, Span};
use crate::grammar::{Effect, Op, ends_string};

/// How many operations of an expression are looked at before it is taken to vary.
const MAX_EXPRESSION: usize = 64;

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

/// A debug name: where its string starts in [`Module::words`], or zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Name(pub u32);

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub ty: Id,
    pub attrs: Attrs,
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

/// A place that edges go to: the start of a region, or the end of a construct.
#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    pub params: Span,
    /// May still list edges that were removed.
    pub edges: Span,
    pub regions: Span,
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
    /// The operands of nodes and decorations, and the lists of labels.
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
    /// Whether any variable is volatile, decorated or not.
    pub has_volatile: bool,
    /// Whether the module has a cooperative matrix type.
    pub has_cooperative: bool,
    /// The import of GLSL.std.450, if there is one.
    pub glsl: Id,
    /// The constant that is decorated as the workgroup's size, if there is one.
    pub size_constant: Id,
    pub(super) attrs: AttrTable,
    pub(super) nodes: Vec<Node>,
    /// The opcodes stand apart from the nodes: most questions need nothing else, and a search through them is quick.
    pub(super) ops: Vec<Op>,
    /// The value that took a node's place.
    pub(super) forward: Vec<Id>,
    pub(super) labels: Vec<Label>,
    pub(super) facts: super::Table<TypeFacts>,
    pub(super) interned: FxHashMap<u64, Id>,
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
        let capacity = words.len() / 2 + 16;
        let mut module = Module {
            version,
            generator,
            directives: Vec::with_capacity(16),
            globals: Vec::with_capacity(capacity.min(128)),
            functions: Ids::new(),
            words: Pool::new(words, capacity / 3),
            ids: Pool::new(&[Id::NONE], 3 * capacity),
            member_names: Vec::with_capacity(32),
            debug: Debug::default(),
            decorated: Flags::default(),
            storage_only: [0; 2],
            special_floats: 0,
            nesting: 0,
            has_volatile: false,
            has_cooperative: false,
            glsl: Id::NONE,
            size_constant: Id::NONE,
            attrs: AttrTable::default(),
            nodes: Vec::with_capacity(capacity),
            ops: Vec::with_capacity(capacity),
            forward: Vec::with_capacity(capacity),
            labels: Vec::with_capacity(capacity / 16),
            facts: super::Table::with_capacity(capacity.min(256)),
            interned: FxHashMap::with_capacity_and_hasher(capacity / 12, Default::default()),
        };
        module.add(Op::Removed, Id::NONE);
        module.labels.push(Label::default());
        module
    }

    #[inline]
    pub fn add(&mut self, op: Op, ty: Id) -> Id {
        self.nodes.push(Node { ty, ..Node::default() });
        self.ops.push(op);
        self.forward.push(Id::NONE);
        Id(self.nodes.len() as u32 - 1)
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The nodes that were made since there were `count`.
    pub fn nodes_since(&self, count: usize) -> impl Iterator<Item = Id> + use<> {
        (count as u32..self.nodes.len() as u32).map(Id)
    }

    /// A table with room for every node so far.
    pub fn table<T: Clone + Default>(&self) -> super::Table<T> {
        let mut table = super::Table::new();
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

    pub fn op(&self, id: Id) -> Op {
        self.ops[id.0 as usize]
    }

    pub fn set_op(&mut self, id: Id, op: Op) {
        self.ops[id.0 as usize] = op;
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

    pub fn regions(&self, construct: Id) -> &[Id] {
        &self.ids[self.labels[self[construct].label as usize].regions]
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

    /// The words of a name's string.
    pub fn name_words(&self, Name(start): Name) -> &[u32] {
        let words = self.words.rest(start as usize);
        &words[..=words.iter().position(|&word| ends_string(word)).unwrap_or(0)]
    }

    pub fn name(&self, id: Id) -> Option<String> {
        (self[id].name != Name::default()).then(|| decode_string(self.name_words(self[id].name)))
    }

    /// The index and name of each named member of a struct.
    pub fn named_members(&self, ty: Id) -> impl Iterator<Item = (u32, Name)> {
        let rest = &self.member_names[self.member_names.partition_point(|&(other, ..)| other < ty)..];
        rest.iter().take_while(move |&&(other, ..)| other == ty).map(|&(_, index, name)| (index, name))
    }

    pub fn member_name(&self, ty: Id, member: u32) -> Option<String> {
        let (_, name) = self.named_members(ty).find(|&(index, _)| index == member)?;
        Some(decode_string(self.name_words(name)))
    }

    /// A hash of all that decides an instruction's value.
    #[inline(always)]
    pub(super) fn value_hash(&self, id: Id) -> u64 {
        hash_value(self.op(id), self.ty(id), self[id].attrs, self.args(id), self.lits(id))
    }

    /// The same in half the room, for tables in which a rare collision only loses a reuse.
    #[inline(always)]
    pub fn short_hash(&self, id: Id) -> u32 {
        self.value_hash(id) as u32
    }

    /// Whether two instructions compute the same from the same operands.
    pub fn same_value(&self, a: Id, b: Id) -> bool {
        let (x, y) = (&self[a], &self[b]);
        let is_swapped = || self.op(a).is_commutative() && self.args(a).eq(self.args(b).rev());
        (self.op(a), x.ty, x.attrs) == (self.op(b), y.ty, y.attrs)
            && self.lits(a).iter().eq(self.lits(b))
            && (self.args(a).eq(self.args(b)) || is_swapped())
    }

    /// The functions that are entry points.
    pub fn entry_points(&self) -> impl Iterator<Item = Id> {
        self.directives.iter().filter(|directive| directive.op == Op::EntryPoint).map(|directive| directive.ids[0])
    }
}

#[inline]
pub(super) fn hash_value(op: Op, ty: Id, attrs: Attrs, args: impl Iterator<Item = Id>, lits: &[u32]) -> u64 {
    let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let head = mix(u64::from(ty.0) << 32, u64::from(op.number() ^ attrs.number() << 13));
    let hash = if op.is_commutative() {
        args.fold(0, |sum, arg| mix(head, arg.0.into()).wrapping_add(sum))
    } else {
        args.fold(head, |hash, arg| mix(hash, arg.0.into()))
    };
    lits.iter().fold(hash, |hash, &lit| mix(hash, lit.into()))
}

/// The text of the literal string at the start of `words`.
pub fn decode_string(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn encode_string(text: &str) -> Lits {
    let byte = |index: usize| text.as_bytes().get(index).copied().unwrap_or(0);
    (0..=text.len() / 4).map(|word| u32::from_le_bytes([0, 1, 2, 3].map(|k| byte(word * 4 + k)))).collect()
}
