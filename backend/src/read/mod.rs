//! SPIR-V words to IR.

mod cfg;
mod close;
mod function;
mod globals;
mod structure;
#[cfg(test)]
mod tests;

use crate::Error;
use crate::grammar::{Op, Operands, Syntax, walk_operands};
use crate::ir::{self, Decoration, Id, Loc, Location, Module, Span};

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
    ty: Id,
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
    /// The node of each SPIR-V id, made when the id is first seen.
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
        nodes: vec![Id::NONE; bound as usize],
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
            reader.intern_decorations();
            undefined.extend(reader.function(inst)?);
        } else {
            reader.global(inst)?;
        }
    }
    if reader.m.with_op(Op::Removed).nth(1).is_some()
        && let Some(id) = reader.nodes.iter().position(|&node| node.is_some() && reader.m.is_removed(node))
    {
        return invalid(format!("id {id} is used but never defined"));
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
    Ok((m, warnings))
}

struct Sorter<'r, 'w> {
    reader: &'r mut Reader<'w>,
    words: &'w [u32],
    inst: &'r mut Inst,
}

impl Operands for Sorter<'_, '_> {
    fn id(&mut self) -> Option<()> {
        let id = self.reader.node(*self.words.split_off_first()?)?;
        self.reader.m.ids.append(&mut self.inst.ids, id);
        Some(())
    }

    fn literal(&mut self) -> Option<u32> {
        let word = *self.words.split_off_first()?;
        self.reader.m.words.append(&mut self.inst.lits, word);
        Some(word)
    }

    fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

impl<'w> Reader<'w> {
    /// Where an equal global has replaced an id's node, this is still the old one.
    #[inline]
    fn node(&mut self, id: u32) -> Option<Id> {
        self.nodes.get(id as usize)?.get().or_else(|| self.new_node(id))
    }

    #[inline(never)]
    fn new_node(&mut self, id: u32) -> Option<Id> {
        let node = self.nodes.get_mut(id as usize).filter(|_| id != 0)?;
        *node = self.m.add(Op::Removed, Id::NONE);
        Some(*node)
    }

    fn set(&self, import: Id) -> Option<Set> {
        self.sets.iter().find(|(id, _)| *id == import).map(|&(_, set)| set)
    }

    /// The next instruction that has a meaning of its own. Lines only change [`Reader::location`].
    #[inline(always)]
    fn next(&mut self) -> Result<Option<Inst>> {
        while let Some(&first) = self.words.get(self.at) {
            let at = self.at;
            self.at += (first >> 16) as usize;
            let Some(operands) = self.words.get(at + 1..self.at) else {
                return invalid(format!("the instruction at word {at} has a length of zero or runs past the end"));
            };
            let Some((op, syntax)) = Op::core(first & 0xffff) else {
                return Err(Error::Unsupported(format!("opcode {} at word {at} is unknown", first & 0xffff)));
            };
            let Some(inst) = self.decode(op, syntax, operands) else {
                return invalid(format!("Op{} at word {at} has wrong operands, or an id past the bound", op.name()));
            };
            if !self.m.is_removed(inst.result) {
                return invalid(format!("Op{} at word {at} defines an id that is already defined", op.name()));
            }
            if syntax.has_type && !self.is_type(inst.ty) {
                return invalid(format!("the result type of Op{} at word {at} is not a type", op.name()));
            }
            match op {
                Op::Line if self.m.op(self.first_id(inst)) != Op::String => return invalid("an OpLine names no file"),
                Op::Line => self.relocate().line = Some((self.first_id(inst), operands[1], operands[2])),
                Op::NoLine => self.relocate().line = None,
                Op::Nop => {}
                Op::ExtInst => match self.set(self.first_id(inst)) {
                    None => return invalid(format!("the OpExtInst at word {at} names no instruction set")),
                    Some(Set::Dropped) => self.m.set_op(inst.result, Op::Nop),
                    Some(_) => return Ok(Some(inst)),
                },
                _ => return Ok(Some(inst)),
            }
        }
        Ok(None)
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

    #[inline(always)]
    fn decode(&mut self, op: Op, syntax: &Syntax, mut words: &'w [u32]) -> Option<Inst> {
        let mut inst = Inst { op, ty: Id::NONE, result: Id::NONE, ids: self.m.ids.open(), lits: self.m.words.open() };
        if syntax.has_type {
            let ty = self.node(*words.split_off_first()?)?;
            inst.ty = self.m.resolve(ty);
        }
        if syntax.has_result {
            inst.result = self.node(*words.split_off_first()?)?;
        }
        if let Some([ids, lits, more]) = syntax.split(words).filter(|_| op != Op::Switch) {
            self.add_ids(&mut inst, ids)?;
            inst.lits = Span::new(self.at - more.len() - lits.len(), lits.len());
            if !more.is_empty() && (op != Op::ExtInst || self.set(self.first_id(inst))? != Set::Dropped) {
                self.add_ids(&mut inst, more)?;
            }
            return Some(inst);
        }
        let mut sorter = Sorter { reader: self, words, inst: &mut inst };
        if op == Op::Switch {
            // A case's literal is as wide as the selector, which the grammar cannot say.
            sorter.id().and_then(|()| sorter.id())?;
            let width = sorter.reader.m.shape_of(sorter.reader.first_id(*sorter.inst))?.scalar.width();
            while !sorter.is_empty() {
                (0..width.div_ceil(32)).try_for_each(|_| sorter.literal().map(drop))?;
                sorter.id()?;
            }
        } else {
            walk_operands(op, syntax, &mut sorter)?;
        }
        Some(inst)
    }

    #[inline(always)]
    fn add_ids(&mut self, inst: &mut Inst, ids: &[u32]) -> Option<()> {
        ids.iter().try_for_each(|&id| self.node(id).map(|node| self.m.ids.append(&mut inst.ids, node)))
    }

    /// Fills in the node of an instruction.
    #[inline(always)]
    fn define(&mut self, inst: Inst) -> Id {
        let id = inst.result.get().unwrap_or_else(|| self.m.add(inst.op, Id::NONE));
        self.m.define(id, inst.op, inst.ty, inst.ids, inst.lits);
        if inst.op == Op::Variable {
            self.m[id].flags = self.variable_flags(id);
            self.m.has_volatile |= self.m[id].flags.contains(ir::Flags::VOLATILE);
        }
        id
    }
}
