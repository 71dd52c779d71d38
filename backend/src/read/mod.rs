//! SPIR-V words to IR.

mod cfg;
mod close;
mod decode;
mod function;
mod globals;
mod memory;
mod structure;
mod values;

use cranelift_entity::EntityRef;

use crate::Error;
use crate::analysis::find_legality;
use crate::grammar::Op;
use crate::ir::{self, Decoration, Id, Loc, Location, Module, Span, Ty};

/// The largest id bound that every Vulkan implementation accepts.
const MAX_BOUND: u32 = 4_194_303;
/// The largest module that is read, in words: 64 MiB.
const MAX_WORDS: usize = 16 << 20;

type Result<T> = std::result::Result<T, Error>;

fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(message.into()))
}

/// One instruction, with its operands sorted into ids and literals.
#[derive(Clone, Copy)]
struct Inst {
    op: Op,
    ty: Ty,
    result: Id,
    ids: Span,
    lits: Span,
}

/// What an extended instruction set is to the optimizer.
#[derive(Clone, Copy, PartialEq)]
enum Set {
    Glsl,
    Debug,
    /// Debug information of an older kind, whose operands are not all ids.
    Dropped,
    Opaque,
}

struct Reader<'w> {
    m: Module,
    words: &'w [u32],
    at: usize,
    /// The node of each SPIR-V id from one on, made when the id is first seen.
    nodes: Vec<Id>,
    sets: Vec<(Id, Set)>,
    /// Decorations that are not yet interned.
    decorations: Vec<(Id, Decoration)>,
    location: Location,
    /// The same interned, if it has been since it changed.
    loc: Option<Loc>,
    max_depth: usize,
    warnings: Vec<String>,
}

/// Reads a module without recursing deeper than `max_depth`. Also returns warnings about what could not be kept.
pub fn read(words: &[u32], max_depth: usize) -> Result<(Module, Vec<String>)> {
    let &[magic, version, generator, bound, _, ..] = words else {
        return invalid("the module is shorter than its five-word header");
    };
    if magic != spirv::MAGIC_NUMBER {
        return invalid(format!("the magic number is {magic:#010x}, not {:#010x}", spirv::MAGIC_NUMBER));
    }
    if !(0x1_0000..=0x1_0600).contains(&version) || version & 0xff != 0 {
        return invalid(format!("the version is {version:#010x}, not one from 1.0 to 1.6"));
    }
    if bound > MAX_BOUND {
        return invalid(format!("the id bound is {bound}, past the limit of {MAX_BOUND}"));
    }
    if words.len() > MAX_WORDS {
        return invalid(format!("the module is larger than the limit of {} MiB", MAX_WORDS >> 18));
    }
    let mut reader = Reader {
        m: Module::new(version, generator, words),
        words,
        at: 5,
        nodes: vec![Id::NONE; bound.saturating_sub(1) as usize],
        sets: Vec::new(),
        decorations: Vec::with_capacity(64),
        location: Location::default(),
        loc: None,
        max_depth,
        warnings: Vec::new(),
    };
    let mut undefined = Vec::new();
    while let Some(inst) = reader.next()? {
        if inst.op == Op::Function {
            reader.end_decorations();
            undefined.extend(reader.function(inst)?);
        } else {
            reader.global(inst)?;
        }
    }
    if reader.m.with_op(Op::Removed).nth(1).is_some_and(|node| node.index() < reader.m.node_count())
        && let Some(index) = reader.nodes.iter().position(|&node| node.is_some() && reader.m.is_removed(node))
    {
        return invalid(format!("id {} is used but never defined", index + 1));
    }
    reader.finish()?;
    let Reader { mut m, warnings, .. } = reader;
    // Unreachable code and phis took part in the check above; now they go.
    for node in undefined {
        m.remove(node);
    }
    // Few modules use a value outside its region, and the check finds those.
    if ir::verify(&m).is_err() {
        close::close_regions(&mut m, max_depth)?;
        ir::verify(&m).map_err(Error::Invalid)?;
    }
    m.settle_values();
    m.legality = find_legality(&m);
    Ok((m, warnings))
}

impl Reader<'_> {
    fn set(&self, import: Id) -> Option<Set> {
        self.sets.iter().find(|(id, _)| *id == import).map(|&(_, set)| set)
    }

    fn relocate(&mut self) -> &mut Location {
        self.loc = None;
        &mut self.location
    }

    fn ids(&self, inst: Inst) -> &[Id] {
        &self.m.ids[inst.ids]
    }

    fn first_id(&self, inst: Inst) -> Id {
        self.m.ids.get(inst.ids, 0)
    }

    fn lits(&self, inst: Inst) -> &[u32] {
        &self.m.words[inst.lits]
    }

    fn is_type(&self, id: Id) -> bool {
        self.m[id].flags.contains(ir::Flags::TYPE)
    }

    /// Fills in the node of an instruction.
    #[inline(always)]
    fn define(&mut self, inst: Inst) -> Id {
        let id = inst.result.get().unwrap_or_else(|| self.m.add_blank());
        self.m.define(id, inst.op, inst.ty, inst.ids, inst.lits);
        if inst.op == Op::Variable {
            self.m[id].flags = self.variable_flags(id);
        }
        id
    }
}
