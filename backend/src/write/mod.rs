//! IR to SPIR-V words. Jumps must have been lowered. Ids are numbered afresh, and unused globals are left out.

mod capabilities;
mod debug;
mod function;
mod values;

use cranelift_entity::EntityRef;
use spirv::{Decoration as Kind, StorageClass};

use crate::Error;
use crate::grammar::{Op, Operands, walk_operands};
use crate::ir::{DebugOp, Directive, Id, Module, Name, Table, Ty};
pub use capabilities::trim_capabilities;

const MAX_BOUND: u32 = 4_194_303;

struct Writer<'m> {
    m: &'m Module,
    ids: Table<u32>,
    bound: u32,
    /// The globals that something written names, in the order in which they were first named.
    live: Vec<Id>,
    declared: Table<bool>,
    names: Vec<u32>,
    decorations: Vec<u32>,
    /// The section being written.
    out: Vec<u32>,
    error: Option<Error>,
}

pub fn write(m: &Module) -> Result<Vec<u32>, Error> {
    let mut writer = Writer {
        m,
        ids: m.table(),
        bound: 1,
        live: Vec::with_capacity(m.globals.len() + m.functions.len()),
        declared: m.table(),
        names: Vec::with_capacity(6 * m.globals.len()),
        decorations: Vec::with_capacity(4 * m.globals.len()),
        out: Vec::with_capacity(2 * m.node_count()),
        error: None,
    };
    let has_variables = m.local_variables().next().is_some() || m.has_op(&[Op::UntypedVariableKHR]);
    m.functions.iter().for_each(|&id| function::write_function(&mut writer, id, has_variables));
    let functions = std::mem::take(&mut writer.out);
    writer.mark_globals();

    writer.out.reserve(functions.len() + writer.names.len() + writer.decorations.len() + 6 * writer.live.len() + 64);
    writer.out.extend([spirv::MAGIC_NUMBER, m.version, m.generator, writer.bound, 0]);
    writer.directives(&[Op::Capability]);
    writer.directives(&[Op::Extension]);
    writer.early_globals(Op::ExtInstImport);
    writer.directives(&[Op::MemoryModel]);
    writer.directives(&[Op::SamplerImageAddressingModeNV]);
    writer.directives(&[Op::EntryPoint]);
    writer.directives(&[Op::ExecutionMode, Op::ExecutionModeId]);
    writer.early_globals(Op::String);
    writer.directives(&[Op::Source, Op::SourceContinued, Op::SourceExtension]);
    writer.out.append(&mut writer.names);
    writer.directives(&[Op::ModuleProcessed]);
    writer.out.append(&mut writer.decorations);
    writer.globals();
    writer.out.extend(functions);

    if writer.bound > MAX_BOUND {
        return Err(Error::Unsupported(format!("the result would need more than {MAX_BOUND} ids")));
    }
    writer.error.map_or(Ok(writer.out), Err)
}

struct Merger<'a> {
    out: &'a mut Vec<u32>,
    ids: &'a [u32],
    lits: &'a [u32],
}

impl Operands for Merger<'_> {
    fn id(&mut self) -> Option<()> {
        self.ids.split_off_first().map(|&id| self.out.push(id))
    }

    fn literal(&mut self) -> Option<u32> {
        self.lits.split_off_first().copied().inspect(|&word| self.out.push(word))
    }

    fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.lits.is_empty()
    }
}

type Words = smallvec::SmallVec<[u32; 8]>;

/// Appends an instruction whose type and result are `head`. `None` if it does not fit the grammar or 65,535 words.
#[inline(always)]
fn encode<const N: usize>(out: &mut Vec<u32>, op: Op, head: [u32; N], ids: &[u32], lits: &[u32]) -> Option<()> {
    let length = u16::try_from(1 + head.len() + ids.len() + lits.len()).ok()?;
    out.push(u32::from(length) << 16 | op.number());
    out.extend(head);
    if !ids.is_empty() && !lits.is_empty() {
        return merge(out, op, ids, lits);
    }
    if ids.is_empty() { lits } else { ids }.iter().for_each(|&word| out.push(word));
    Some(())
}

fn merge(out: &mut Vec<u32>, op: Op, ids: &[u32], lits: &[u32]) -> Option<()> {
    let syntax = Op::core(op.number())?.1;
    let Some(leading) = syntax.leading_ids(ids.len()) else {
        return walk_operands(op, syntax, &mut Merger { out, ids, lits });
    };
    for words in [&ids[..leading], lits, &ids[leading..]] {
        words.iter().for_each(|&word| out.push(word));
    }
    Some(())
}

impl Writer<'_> {
    fn fresh(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// The id that a node is written with. Naming a global keeps it.
    #[inline]
    fn id(&mut self, node: impl Into<Id>) -> u32 {
        let node = node.into();
        match self.ids[node] {
            0 => self.first_id(node),
            known => known,
        }
    }

    #[inline(never)]
    fn first_id(&mut self, node: Id) -> u32 {
        self.number(self.m.resolve(node))
    }

    /// The same for a node that has not been replaced.
    #[inline(always)]
    fn number(&mut self, node: Id) -> u32 {
        let id = &mut self.ids[node];
        if *id == 0 {
            *id = self.bound;
            self.bound += 1;
            if self.m.is_global(node) {
                self.live.push(node);
            }
        }
        *id
    }

    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    #[inline(always)]
    fn check(&mut self, op: Op, encoded: Option<()>) {
        if encoded.is_none() {
            self.fail_to_encode(op);
        }
    }

    #[cold]
    fn fail_to_encode(&mut self, op: Op) {
        self.fail(Error::Unsupported(format!("an Op{} would be too long to encode", op.name())));
    }

    /// Appends an instruction whose operands are already in order.
    fn raw(&mut self, op: Op, words: &[u32]) {
        let encoded = encode(&mut self.out, op, [], words, &[]);
        self.check(op, encoded);
    }

    /// Starts an instruction with room for the words before its operands, of which there are at most five.
    #[inline(always)]
    fn leave_room(&mut self, head: usize) {
        let end = self.out.len() + head;
        self.out.extend([0; 5]);
        self.out.truncate(end);
    }

    /// Completes a node's instruction, of which the room for the head and the ids stand from `start` on.
    #[inline(always)]
    fn complete(&mut self, start: usize, head: usize, node: Id, op: Op, result: u32) {
        let (m, lits) = (self.m, self.m.lits(node));
        let ty = m.ty(node).get().map_or(0, |ty| self.id(ty));
        if !lits.is_empty() {
            let ids = self.out.len() - start - head;
            if ids == 0 || Op::core(op.number()).and_then(|(_, syntax)| syntax.leading_ids(ids)) == Some(ids) {
                lits.iter().for_each(|&word| self.out.push(word));
            } else {
                self.mix_in(start + head, op, lits);
            }
        }
        let length = self.out.len() - start;
        if length > u16::MAX.into() {
            self.check(op, None);
        }
        let first = |op: Op| (length as u32) << 16 | op.number();
        match head {
            3 => self.out[start..start + 3].copy_from_slice(&[first(op), ty, result]),
            2 => self.out[start..start + 2].copy_from_slice(&[first(op), result]),
            1 => self.out[start] = first(op),
            _ => {
                let words = [first(Op::ExtInst), ty, result, self.id(m.glsl), op.glsl_number().unwrap_or_default()];
                self.out[start..start + 5].copy_from_slice(&words);
            }
        }
    }

    /// Puts literals in their places among the ids that stand from `start` on.
    #[inline(never)]
    fn mix_in(&mut self, start: usize, op: Op, lits: &[u32]) {
        if let (&[id], &[literal], Op::TypePointer | Op::Variable | Op::Function) = (&self.out[start..], lits, op) {
            self.out[start] = literal;
            return self.out.push(id);
        }
        let ids: Words = self.out.drain(start..).collect();
        let encoded = merge(&mut self.out, op, &ids, lits);
        self.check(op, encoded);
    }

    /// Records the name and the decorations of a node that is written with this id.
    #[inline(always)]
    fn annotate(&mut self, node: Id, id: u32) {
        let m = self.m;
        if m[node].name != Name::default() || m.is_decorated(node) || m.op(node) == Op::TypeStruct {
            self.add_annotations(node, id);
        }
    }

    #[inline(never)]
    fn add_annotations(&mut self, node: Id, id: u32) {
        let m = self.m;
        if m[node].name != Name::default() {
            encode(&mut self.names, Op::Name, [id], &[], m.name_words(m[node].name));
        }
        if m.op(node) == Op::TypeStruct {
            for (member, name) in m.named_members(Ty::from_node(node)) {
                encode(&mut self.names, Op::MemberName, [id, member], &[], m.name_words(name));
            }
        }
        for decoration in m.decorations(node) {
            let ids: Vec<u32> = m.ids[decoration.ids].iter().map(|&operand| self.id(operand)).collect();
            let (out, lits) = (&mut self.decorations, &m.words[decoration.lits]);
            let encoded = match decoration.member {
                Some(member) => encode(out, decoration.op, [id, member, decoration.number], &ids, lits),
                None => encode(out, decoration.op, [id, decoration.number], &ids, lits),
            };
            self.check(decoration.op, encoded);
        }
    }

    /// Whether a global stays though nothing names it: it is part of the interface, or is there to be read by tools.
    fn is_root(&self, id: Id) -> bool {
        let m = self.m;
        let is_interface = |kind| matches!(kind, Some(Kind::SpecId | Kind::BuiltIn | Kind::LinkageAttributes));
        match m.op(id) {
            Op::Variable | Op::UntypedVariableKHR => m.class_of(id) != Some(StorageClass::Private) || m.is_linked(id),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => m.debug_op(id) != Some(DebugOp::DebugInlinedAt),
            Op::TypeStruct => false,
            _ => m.is_decorated(id) && m.decorations(id).iter().any(|decoration| is_interface(decoration.kind())),
        }
    }

    fn mark_globals(&mut self) {
        let m = self.m;
        m.directives.iter().flat_map(|directive| &directive.ids).for_each(|&id| _ = self.id(id));
        for &global in &m.globals {
            if self.is_root(global) {
                self.id(global);
            }
        }
        let mut done = 0;
        while let Some(&global) = self.live.get(done) {
            done += 1;
            if m.op(global) == Op::Function {
                continue;
            }
            if m.is_removed(global) || matches!(m.op(global), Op::Nop | Op::DecorationGroup) {
                self.fail(Error::Invalid(format!("an operand names no value (node {})", global.index())));
            }
            if let Some(ty) = m.ty(global).get() {
                self.id(ty);
            }
            m.stored_args(global).iter().for_each(|&used| _ = self.id(used));
            self.annotate(global, self.ids[global]);
        }
    }

    #[inline(always)]
    fn directives(&mut self, ops: &[Op]) {
        self.m
            .directives
            .iter()
            .filter(|directive| ops.contains(&directive.op))
            .for_each(|found| self.directive(found));
    }

    #[inline(never)]
    fn directive(&mut self, directive: &Directive) {
        let mut ids = Words::new();
        directive.ids.iter().for_each(|&id| ids.push(self.id(id)));
        let encoded = encode(&mut self.out, directive.op, [], &ids, &self.m.words[directive.lits]);
        self.check(directive.op, encoded);
    }

    fn globals(&mut self) {
        let m = self.m;
        for &global in &m.globals {
            if m.op(global) == Op::TypeForwardPointer {
                let pointer = self.ids[m.arg(global, 0)];
                if pointer != 0 {
                    self.raw(Op::TypeForwardPointer, &[pointer, m.lits(global)[0]]);
                }
            } else {
                self.global(global);
            }
        }
    }

    #[inline(always)]
    fn global(&mut self, global: Id) {
        let (m, id) = (self.m, self.ids[global]);
        if id == 0 || std::mem::replace(&mut self.declared[global], true) {
            return;
        }
        let (mut start, head) = (self.out.len(), 2 + usize::from(m.ty(global).is_some()));
        self.leave_room(head);
        for arg in m.args(global) {
            if !self.declared[arg] {
                start = self.declare_early(arg, start);
            }
            self.out.push(self.ids[arg]);
        }
        self.complete(start, head, global, m.op(global), id);
    }

    /// What took the place of a specialization constant or of a described variable was made after its users.
    /// Writes it before the instruction begun at `start`, and returns where that then starts.
    #[cold]
    fn declare_early(&mut self, global: Id, start: usize) -> usize {
        let begun = self.out.split_off(start);
        if self.m.is_constant(global) || self.m.debug_op(global) == Some(DebugOp::DebugInfoNone) {
            self.global(global);
        }
        self.out.extend(&begun);
        self.out.len() - begun.len()
    }

    /// The imports or the strings, which stand before all other globals.
    #[inline(never)]
    fn early_globals(&mut self, op: Op) {
        self.m.with_op(op).for_each(|global| self.global(global));
    }
}
