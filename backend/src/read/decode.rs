//! Words to instructions. Where it can, an instruction's operands keep their places in the module's pools.

use super::{Inst, Reader, Result, Set, invalid};
use crate::Error;
use crate::grammar::{Op, Operands, Split, Syntax, walk_operands};
use crate::ir::{Id, Span, Ty};

impl Reader<'_> {
    /// The next instruction that has a meaning of its own. Lines only change [`Reader::location`].
    #[inline(always)]
    pub(super) fn next(&mut self) -> Result<Option<Inst>> {
        while let Some(&first) = self.words.get(self.at) {
            let at = self.at;
            self.at += (first >> 16) as usize;
            let Some(operands) = self.words.get(at + 1..self.at) else {
                return Err(self.fault(at, "has a length of zero or runs past the end"));
            };
            let Some((op, syntax)) = Op::core(first & 0xffff) else {
                return Err(Error::Unsupported(format!("opcode {} at word {at} is unknown", first & 0xffff)));
            };
            let Some(inst) = self.decode(op, syntax, operands) else {
                return Err(self.fault(at, "has wrong operands, or an id past the bound"));
            };
            if !self.m.is_removed(inst.result) {
                return Err(self.fault(at, "defines an id that is already defined"));
            }
            if syntax.has_type && !self.is_type(inst.ty.node()) {
                return Err(self.fault(at, "has a result type that is not a type"));
            }
            if !matches!(op, Op::Line | Op::NoLine | Op::Nop | Op::ExtInst) || self.has_meaning(inst, at)? {
                return Ok(Some(inst));
            }
        }
        Ok(None)
    }

    #[cold]
    fn fault(&self, at: usize, problem: &str) -> Error {
        let name = Op::core(self.words[at] & 0xffff).map(|(op, _)| format!("Op{}", op.name()));
        Error::Invalid(format!("{} at word {at} {problem}", name.as_deref().unwrap_or("the instruction")))
    }

    #[inline(never)]
    fn has_meaning(&mut self, inst: Inst, at: usize) -> Result<bool> {
        let first = self.first_id(inst);
        match inst.op {
            Op::Line if self.m.op(first) != Op::String => return invalid("an OpLine names no file"),
            Op::Line => self.relocate().line = Some((first, self.words[at + 2], self.words[at + 3])),
            Op::NoLine => self.relocate().line = None,
            Op::ExtInst => match self.set(first) {
                None => return Err(self.fault(at, "names no instruction set")),
                Some(Set::Dropped) => self.m.set_op(inst.result, Op::Nop),
                Some(_) => return Ok(true),
            },
            _ => {}
        }
        Ok(false)
    }

    /// Where an equal global has replaced an id's node, this is still the old one.
    #[inline(always)]
    fn node(&mut self, id: u32) -> Option<Id> {
        let node = self.nodes.get_mut(id.wrapping_sub(1) as usize)?;
        if node.is_none() {
            *node = self.m.add_blank();
        }
        Some(*node)
    }

    /// Makes nodes of the ids in a part of the words.
    #[inline(always)]
    fn nodes_in_place(&mut self, ids: Span) -> Option<Span> {
        for at in ids.start()..ids.end() {
            let node = self.node(self.words[at])?;
            self.m.ids.set(at, node);
        }
        Some(ids)
    }

    #[inline(always)]
    fn decode(&mut self, op: Op, syntax: &Syntax, mut words: &[u32]) -> Option<Inst> {
        let (mut ty, mut result) = (Id::NONE, Id::NONE);
        if syntax.has_type {
            ty = self.node(*words.split_off_first()?)?;
            ty = self.m.resolve(ty);
        }
        if syntax.has_result {
            result = self.node(*words.split_off_first()?)?;
        }
        let start = self.at - words.len();
        let (ids, lits) = match syntax.split(words) {
            Some(Split { leading, literals, trailing }) if leading == 0 || literals == 0 || trailing == 0 => {
                let ids = Span::new(if leading == 0 { start + literals } else { start }, leading + trailing);
                (self.nodes_in_place(ids)?, Span::new(start + leading, literals))
            }
            _ => self.sort(op, syntax, words)?,
        };
        Some(Inst { op, ty: Ty::from_node(ty), result, ids, lits })
    }

    /// The ids and the literals of an instruction in which they are mixed, as new lists.
    #[inline(never)]
    fn sort(&mut self, op: Op, syntax: &Syntax, words: &[u32]) -> Option<(Span, Span)> {
        let mut sorter = Sorter { ids: self.m.ids.open(), lits: self.m.words.open(), reader: self, words };
        match op {
            Op::ExtInst => {
                sorter.id().and_then(|()| sorter.literal())?;
                let is_dropped = sorter.reader.set(sorter.first()) == Some(Set::Dropped);
                while !is_dropped && !sorter.is_empty() {
                    sorter.id()?;
                }
            }
            // A case's literal is as wide as the selector, which the grammar cannot say.
            Op::Switch => {
                sorter.id().and_then(|()| sorter.id())?;
                let width = sorter.reader.m.shape_of(sorter.first())?.scalar.width();
                while !sorter.is_empty() {
                    (0..width.div_ceil(32)).try_for_each(|_| sorter.literal().map(drop))?;
                    sorter.id()?;
                }
            }
            _ => walk_operands(op, syntax, &mut sorter)?,
        }
        Some((sorter.ids, sorter.lits))
    }
}

struct Sorter<'r, 'w> {
    reader: &'r mut Reader<'w>,
    words: &'r [u32],
    ids: Span,
    lits: Span,
}

impl Sorter<'_, '_> {
    fn first(&self) -> Id {
        self.reader.m.ids.get(self.ids, 0)
    }
}

impl Operands for Sorter<'_, '_> {
    #[inline]
    fn id(&mut self) -> Option<()> {
        let id = self.reader.node(*self.words.split_off_first()?)?;
        self.reader.m.ids.append(&mut self.ids, id);
        Some(())
    }

    #[inline]
    fn literal(&mut self) -> Option<u32> {
        let word = *self.words.split_off_first()?;
        self.reader.m.words.append(&mut self.lits, word);
        Some(word)
    }

    fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}
