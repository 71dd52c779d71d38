//! The instructions of one function, as basic blocks.

use super::cfg::{Block, Cfg, Exit, Merge};
use super::{Inst, Reader, Result, Set, invalid, structure};
use crate::Error;
use crate::grammar::Op;
use crate::ir::{DebugOp, Flags, Id, Ids, Loc, Location};

impl Reader<'_> {
    /// Reads a function up to its end. Returns the nodes that found no place in it.
    pub(super) fn function(&mut self, header: Inst) -> Result<Vec<Id>> {
        let function = self.define(header);
        self.m[function].loc = self.current_loc();
        let body = self.m.add_region(function);
        self.m.functions.push(function);
        let mut cfg = Cfg::default();
        loop {
            let inst = self.next_in_function()?;
            match inst.op {
                Op::FunctionParameter if cfg.blocks.is_empty() => {
                    let param = self.define_local(inst, Loc::default());
                    self.m.adopt_param(body, param);
                }
                Op::Label => self.block(function, inst, &mut cfg)?,
                Op::FunctionEnd if cfg.blocks.is_empty() => {
                    return Err(Error::Unsupported("it declares a function without a body".into()));
                }
                Op::FunctionEnd => break,
                op => return invalid(format!("an Op{} stands in a function but outside its blocks", op.name())),
            }
        }
        let signature = std::iter::once(function).chain(self.m.params(body).iter().copied()).map(|id| self.m.ty(id));
        if !signature.eq(self.m.args(self.m.arg(function, 0))) {
            return invalid("a function's result and parameters do not match its type");
        }
        cfg.analyze()?;
        structure::build(&mut self.m, &cfg, body)?;
        Ok(cfg
            .insts
            .into_iter()
            .chain(cfg.blocks.iter().map(|block| block.label))
            .filter(|&id| self.m.is_global(id))
            .collect())
    }

    fn next_in_function(&mut self) -> Result<Inst> {
        self.next()?.map_or_else(|| invalid("the module ends inside a function"), Ok)
    }

    fn current_loc(&mut self) -> Loc {
        match self.location {
            Location { line: None, debug_line: None, scope: None } => Loc::default(),
            location => self.m.intern_location(location),
        }
    }

    fn define_local(&mut self, inst: Inst, loc: Loc) -> Id {
        let id = self.define(inst);
        self.m[id].loc = loc;
        self.m[id].flags |= Flags::LOCAL;
        id
    }

    fn block(&mut self, function: Id, label: Inst, cfg: &mut Cfg) -> Result<()> {
        let label = self.define_local(label, Loc::default());
        cfg.indices.insert(label, cfg.blocks.len());
        let start = cfg.insts.len();
        let mut phis = start..start;
        let mut merge = Merge::None;
        let (exit, loc) = loop {
            let mut inst = self.next_in_function()?;
            let loc = self.current_loc();
            match inst.op {
                Op::SelectionMerge => merge = Merge::Selection { end: inst.ids[0], control: inst.lits[0] },
                Op::LoopMerge => merge = Merge::Loop { end: inst.ids[0], continuing: inst.ids[1], control: inst.lits },
                Op::Branch => break (Exit::Jump, (loc, inst.ids)),
                Op::BranchConditional => break (Exit::If(inst.ids.remove(0)), (loc, inst.ids)),
                Op::Switch => break (Exit::Switch(inst.ids.remove(0), inst.lits), (loc, inst.ids)),
                Op::Phi if phis.end != cfg.insts.len() => return invalid("an OpPhi does not start its block"),
                Op::Phi => {
                    let pairs = std::mem::take(&mut inst.ids);
                    cfg.sources.extend(pairs.chunks(2).map(|pair| ((inst.result, pair[1]), pair[0])));
                    cfg.insts.push(self.define_local(inst, loc));
                    phis.end += 1;
                }
                Op::Undef => self.declare(inst)?,
                Op::ExtInst if self.set(inst.ids[0]) == Some(Set::Debug) => {
                    self.debug_instruction(function, inst, loc)?
                }
                op if op.is_leave() => {
                    cfg.insts.push(self.define_local(inst, loc));
                    break (Exit::Leave, (loc, Ids::new()));
                }
                op if op.is_declaration() => return invalid(format!("an Op{} stands inside a block", op.name())),
                _ => {
                    self.name_glsl_instruction(&mut inst)?;
                    cfg.insts.push(self.define_local(inst, loc));
                }
            }
        };
        self.location = Location::default();
        let (loc, targets) = loc;
        cfg.blocks.push(Block::new(label, phis.clone(), phis.end..cfg.insts.len(), merge, exit, targets, loc));
        Ok(())
    }

    /// Gives a GLSL.std.450 instruction an opcode of its own.
    fn name_glsl_instruction(&self, inst: &mut Inst) -> Result<()> {
        if inst.op == Op::ExtInst && self.set(inst.ids[0]) == Some(Set::Glsl) {
            let Some((op, _)) = Op::glsl(inst.lits[0]).filter(|&(_, operands)| operands + 1 == inst.ids.len()) else {
                return invalid(format!("GLSL.std.450 has no instruction {} with these operands", inst.lits[0]));
            };
            inst.op = op;
            inst.ids.remove(0);
            inst.lits.clear();
        }
        Ok(())
    }

    fn debug_instruction(&mut self, function: Id, inst: Inst, loc: Loc) -> Result<()> {
        self.m.debug.void = inst.ty;
        let op = DebugOp::from_u32(inst.lits[0]);
        let local = matches!(op, Some(DebugOp::DebugDeclare | DebugOp::DebugValue | DebugOp::DebugFunctionDefinition));
        let all_global = inst.ids.iter().enumerate().all(|(index, &id)| self.is_global(id) || (local && index == 2));
        match (op, &inst.ids[1..]) {
            (Some(DebugOp::DebugDeclare), &[_, variable, _, ..]) if all_global => {
                self.m.debug.described += 1;
                self.m.debug.declarations.insert(variable, (loc, inst.ids[1..].into()));
            }
            (Some(DebugOp::DebugDeclare | DebugOp::DebugValue), _) => self.m.debug.described += 1,
            _ if !all_global => return invalid("a debug instruction uses an id that is not declared before it"),
            (Some(DebugOp::DebugScope), &[scope]) => self.location.scope = Some([scope, Id::NONE]),
            (Some(DebugOp::DebugScope), &[scope, inlined]) => self.location.scope = Some([scope, inlined]),
            (Some(DebugOp::DebugNoScope), _) => self.location.scope = None,
            (Some(DebugOp::DebugLine), operands) => self.location.debug_line = operands.try_into().ok(),
            (Some(DebugOp::DebugNoLine), _) => self.location.debug_line = None,
            (Some(DebugOp::DebugFunctionDefinition), &[definition, _]) => {
                self.m.debug.definitions.insert(function, definition);
            }
            _ => return self.declare(inst),
        }
        self.m.set_op(inst.result, Op::Nop);
        Ok(())
    }
}
