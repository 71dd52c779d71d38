//! The instructions of one function, as basic blocks.

use super::cfg::{Block, Cfg, Exit, Merge, Note};
use super::{Inst, Reader, Result, Set, invalid, structure, values};
use crate::grammar::Op;
use crate::ir::{DebugOp, Description, Flags, Id, Ids, Loc, Location, Span, Ty};

impl Reader<'_> {
    /// Reads a function up to its end. Returns the nodes that found no place in it.
    pub(super) fn function(&mut self, header: Inst) -> Result<Vec<Id>> {
        let function = self.define(header);
        self.m[function].loc = self.current_loc();
        let body = self.m.add_region(function);
        self.m.functions.push(function);
        let mut cfg = Cfg { insts: Vec::with_capacity(240), ..Cfg::default() };
        loop {
            let inst = self.next_in_function()?;
            match inst.op {
                Op::FunctionParameter if cfg.blocks.is_empty() => {
                    let param = self.define_local(inst, Loc::default());
                    self.m.adopt_param(body, param);
                }
                Op::Label => self.block(function, inst, &mut cfg)?,
                Op::FunctionEnd => break,
                // DXC closes a scope after the terminator of its last block.
                Op::ExtInst if self.set(self.first_id(inst)) == Some(Set::Debug) => {
                    self.debug_instruction(function, inst, &mut Cfg::default())?
                }
                op => return invalid(format!("an Op{} stands in a function but outside its blocks", op.name())),
            }
        }
        let signature = std::iter::once(function).chain(self.m.params(body).iter().copied()).map(|id| self.m.ty(id));
        if !signature.eq(self.m.args(self.m.arg(function, 0)).map(Ty::from_node)) {
            return invalid("a function's result and parameters do not match its type");
        }
        if cfg.blocks.is_empty() != self.m.is_imported(function) {
            return invalid("a function must have either a body or the linkage type Import");
        }
        // A scope that was opened after the last block ends with the function.
        *self.relocate() = Location { line: self.location.line, ..Location::default() };
        if cfg.blocks.is_empty() {
            self.m.append_unreachable(body);
            return Ok(Vec::new());
        }
        let notes = std::mem::take(&mut cfg.notes);
        values::spread(&mut self.m, &mut cfg, &notes);
        if let [Block { exit: Exit::Leave, merge: Merge::None, ref phis, label, .. }] = cfg.blocks[..]
            && phis.is_empty()
        {
            self.m.append_all(body, &cfg.insts);
            return Ok(vec![label]);
        }
        cfg.analyze()?;
        let depth = structure::build(&mut self.m, &cfg, body, self.max_depth)?;
        self.m.nesting = self.m.nesting.max(depth);
        Ok(cfg
            .insts
            .into_iter()
            .chain(cfg.blocks.iter().map(|block| block.label))
            .filter(|&id| self.m.is_global(id))
            .collect())
    }

    #[inline(always)]
    fn next_in_function(&mut self) -> Result<Inst> {
        self.next()?.map_or_else(|| invalid("the module ends inside a function"), Ok)
    }

    fn current_loc(&mut self) -> Loc {
        *self.loc.get_or_insert_with(|| self.m.intern_location(self.location))
    }

    #[inline(always)]
    fn define_local(&mut self, inst: Inst, loc: Loc) -> Id {
        let id = self.define(inst);
        let node = &mut self.m[id];
        (node.loc, node.flags) = (loc, node.flags | Flags::LOCAL);
        id
    }

    fn block(&mut self, function: Id, label: Inst, cfg: &mut Cfg) -> Result<()> {
        let label = self.define_local(label, Loc::default());
        let start = cfg.insts.len();
        let mut phis = start..start;
        let mut merge = Merge::None;
        let (exit, loc) = loop {
            let mut inst = self.next_in_function()?;
            let loc = self.current_loc();
            match inst.op {
                op if !op.effect().may_leave() && op != Op::Undef => cfg.insts.push(self.define_local(inst, loc)),
                Op::SelectionMerge => {
                    merge = Merge::Selection { end: self.first_id(inst), control: self.lits(inst)[0] }
                }
                Op::LoopMerge => {
                    merge = Merge::Loop {
                        end: self.first_id(inst),
                        continuing: self.ids(inst)[1],
                        control: self.lits(inst).into(),
                    }
                }
                Op::Branch => break (Exit::Jump, (loc, inst.ids)),
                Op::BranchConditional => break (Exit::If(self.first_id(inst)), (loc, inst.ids.skip(1))),
                Op::Switch => {
                    break (Exit::Switch(self.first_id(inst), self.lits(inst).into()), (loc, inst.ids.skip(1)));
                }
                Op::Phi if phis.end != cfg.insts.len() => return invalid("an OpPhi does not start its block"),
                Op::Phi => {
                    let pairs = &self.m.ids[std::mem::take(&mut inst.ids)];
                    cfg.sources.extend(pairs.chunks(2).map(|pair| ((inst.result, pair[1]), pair[0])));
                    cfg.insts.push(self.define_local(inst, loc));
                    phis.end += 1;
                }
                Op::Undef => self.declare(inst)?,
                Op::ExtInst if self.set(self.first_id(inst)) == Some(Set::Debug) => {
                    self.debug_instruction(function, inst, cfg)?
                }
                op if op.is_leave() => {
                    cfg.insts.push(self.define_local(inst, loc));
                    break (Exit::Leave, (loc, Span::default()));
                }
                op if op.is_declaration() => return invalid(format!("an Op{} stands inside a block", op.name())),
                _ => {
                    self.name_glsl_instruction(&mut inst)?;
                    cfg.insts.push(self.define_local(inst, loc));
                }
            }
        };
        (self.location, self.loc) = (Location::default(), Some(Loc::default()));
        let (loc, targets) = (loc.0, Ids::from_slice(&self.m.ids[loc.1]));
        cfg.blocks.push(Block::new(label, phis.clone(), phis.end..cfg.insts.len(), merge, exit, targets, loc));
        Ok(())
    }

    /// Gives a GLSL.std.450 instruction an opcode of its own.
    fn name_glsl_instruction(&self, inst: &mut Inst) -> Result<()> {
        if inst.op == Op::ExtInst && self.set(self.first_id(*inst)) == Some(Set::Glsl) {
            let number = self.lits(*inst)[0];
            let Some((op, _)) = Op::glsl(number).filter(|&(_, operands)| operands + 1 == inst.ids.len()) else {
                return invalid(format!("GLSL.std.450 has no instruction {number} with these operands"));
            };
            (inst.op, inst.ids, inst.lits) = (op, inst.ids.skip(1), Span::default());
        }
        Ok(())
    }

    fn debug_instruction(&mut self, function: Id, inst: Inst, cfg: &mut Cfg) -> Result<()> {
        self.m.debug.void = inst.ty;
        let (op, ids) = (DebugOp::from_u32(self.lits(inst)[0]), Ids::from_slice(self.ids(inst)));
        let local = matches!(op, Some(DebugOp::DebugDeclare | DebugOp::DebugValue | DebugOp::DebugFunctionDefinition));
        let all_global = ids.iter().enumerate().all(|(index, &id)| self.is_global(id) || (local && index == 2));
        match (op, &ids[1..]) {
            (Some(op @ (DebugOp::DebugDeclare | DebugOp::DebugValue)), operands) => {
                self.describe(op, operands, all_global, cfg);
            }
            _ if !all_global => return invalid("a debug instruction uses an id that is not declared before it"),
            (Some(DebugOp::DebugScope), &[scope]) => self.relocate().scope = Some([scope, Id::NONE]),
            (Some(DebugOp::DebugScope), &[scope, inlined]) => self.relocate().scope = Some([scope, inlined]),
            (Some(DebugOp::DebugNoScope), _) => self.relocate().scope = None,
            (Some(DebugOp::DebugLine), operands) => self.relocate().debug_line = operands.try_into().ok(),
            (Some(DebugOp::DebugNoLine), _) => self.relocate().debug_line = None,
            (Some(DebugOp::DebugFunctionDefinition), &[definition, _]) => {
                self.m.debug.definitions.insert(function, definition);
            }
            _ => return self.declare(inst),
        }
        self.m.set_op(inst.result, Op::Nop);
        Ok(())
    }

    /// Takes in a DebugDeclare or a DebugValue. After one of a part at a computed index, the whole is not known.
    fn describe(&mut self, op: DebugOp, operands: &[Id], has_constant_indices: bool, cfg: &mut Cfg) {
        let (m, &[variable, value, expression, ref indices @ ..]) = (&mut self.m, operands) else { return };
        let is = |id, op| m.debug_op(id) == Some(op);
        if !is(variable, DebugOp::DebugLocalVariable)
            || m.arg_count(variable) < 8
            || !is(expression, DebugOp::DebugExpression)
        {
            return;
        }
        let (is_declare, indices) = (op == DebugOp::DebugDeclare, if has_constant_indices { indices } else { &[] });
        let gone = m.gone(if is_declare && m.class_of(value).is_some() { m.pointee(value) } else { m.ty(value) });
        let inlined = self.location.scope.map_or(Id::NONE, |scope| scope[1]);
        let piece = m.intern_piece(Description { variable, inlined, expression, indices: indices.into(), gone });
        if !is_declare {
            let value = if has_constant_indices && m.ty(value).is_some() { value } else { Id::NONE };
            cfg.notes.push(Note { block: cfg.blocks.len(), before: cfg.insts.len(), piece, value });
        } else if has_constant_indices && m[value].flags.contains(Flags::LOCAL) {
            m.declare_in(value, piece);
        }
    }
}
