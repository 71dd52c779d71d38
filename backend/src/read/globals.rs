//! Everything outside functions.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Capability, Decoration as Kind, ExecutionMode, ExecutionModel};

use super::{Inst, Reader, Result, Set, invalid};
use crate::Error;
use crate::analysis::callees_first;
use crate::grammar::{Family, Op};
use crate::ir::{Decoration, Directive, Flags, Id, Ids, Name, Span, decode_string};

fn name(string: Span) -> Name {
    Name(string.start() as u32)
}

impl Reader<'_> {
    pub(super) fn global(&mut self, inst: Inst) -> Result<()> {
        match inst.op {
            Op::Capability
            | Op::Extension
            | Op::MemoryModel
            | Op::SamplerImageAddressingModeNV
            | Op::EntryPoint
            | Op::ExecutionMode
            | Op::ExecutionModeId
            | Op::Source
            | Op::SourceContinued
            | Op::SourceExtension
            | Op::ModuleProcessed => {
                self.m.directives.push(Directive { op: inst.op, ids: Ids::from_slice(self.ids(inst)), lits: inst.lits })
            }
            Op::Name => {
                let target = self.first_id(inst);
                self.m[target].name = name(inst.lits);
            }
            Op::MemberName => {
                self.m.member_names.push((self.first_id(inst), self.lits(inst)[0], name(inst.lits.skip(1))))
            }
            Op::Decorate
            | Op::DecorateId
            | Op::DecorateString
            | Op::MemberDecorate
            | Op::MemberDecorateString
            | Op::MemberDecorateIdEXT
            | Op::GroupDecorate
            | Op::GroupMemberDecorate => self.decorate(inst)?,
            Op::DecorationGroup => self.m.set_op(inst.result, inst.op),
            Op::ExtInstImport => self.import(inst)?,
            _ => self.declare(inst)?,
        }
        Ok(())
    }

    fn decorate(&mut self, inst: Inst) -> Result<()> {
        if self.m.globals.last().is_some_and(|&last| !matches!(self.m.op(last), Op::String | Op::ExtInstImport)) {
            return invalid(format!("an Op{} stands after the first type", inst.op.name()));
        }
        let (target, ids) = (self.first_id(inst), inst.ids.skip(1));
        if !matches!(inst.op, Op::GroupDecorate | Op::GroupMemberDecorate) {
            self.decorations.push((target, self.m.read_decoration(inst.op, ids, inst.lits)));
            return Ok(());
        }
        let group: Vec<Decoration> =
            self.decorations.iter().filter(|(id, _)| *id == target).map(|&(_, decoration)| decoration).collect();
        if self.decorations.len() + group.len() * ids.len() > self.words.len().max(1 << 20) {
            return invalid("decoration groups expand to more than a million decorations");
        }
        for (index, &id) in self.m.ids[ids].iter().enumerate() {
            for mut decoration in group.iter().copied() {
                if let Some(&member) = self.m.words[inst.lits].get(index) {
                    decoration.member = Some(member);
                    decoration.op = match decoration.op {
                        Op::DecorateString => Op::MemberDecorateString,
                        _ => Op::MemberDecorate,
                    };
                }
                self.decorations.push((id, decoration));
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn end_decorations(&mut self) {
        if !self.decorations.is_empty() {
            self.intern_decorations();
        }
    }

    #[inline(never)]
    fn intern_decorations(&mut self) {
        let (m, decorations) = (&mut self.m, std::mem::take(&mut self.decorations));
        // Each target and place as one number, which sorts quickest.
        let mut order: Vec<u64> =
            decorations.iter().zip(0..).map(|((id, _), at)| u64::from(id.as_u32()) << 32 | at).collect();
        let entry = |key: u64| &decorations[key as u32 as usize];
        order.sort_unstable();
        order.dedup_by(|a, b| *a >> 32 == *b >> 32 && m.decoration_key(&entry(*a).1) == m.decoration_key(&entry(*b).1));
        m.reserve_attrs(order.len());
        for set in order.chunk_by(|a, b| a >> 32 == b >> 32) {
            m.set_decorations(entry(set[0]).0, set.iter().map(|&key| entry(key).1));
        }
    }

    fn import(&mut self, inst: Inst) -> Result<()> {
        let name = decode_string(self.lits(inst));
        let set = match name.as_str() {
            "GLSL.std.450" => Set::Glsl,
            // Each version only adds to the one before.
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") && self.m.debug.set.is_none() => Set::Debug,
            "DebugInfo" | "OpenCL.DebugInfo.100" => Set::Dropped,
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => Set::Dropped,
            _ if name.starts_with("NonSemantic.") || name.starts_with("SPV_AMD_") => Set::Opaque,
            _ => return Err(Error::Unsupported(format!("the extended instruction set \"{name}\" is unknown"))),
        };
        if self.sets.len() == 256 {
            return invalid("the module imports more than 256 instruction sets");
        }
        match set {
            Set::Glsl if self.m.glsl.is_none() => self.m.glsl = inst.result,
            Set::Debug => self.m.debug.set = inst.result,
            Set::Dropped => self.warnings.push(format!("the debug information of \"{name}\" was dropped")),
            _ => {}
        }
        let id = self.define(inst);
        self.sets.push((id, set));
        self.m.add_global(id);
        Ok(())
    }

    /// A string, type, constant, variable or debug description.
    pub(super) fn declare(&mut self, inst: Inst) -> Result<()> {
        let (op, family) = (inst.op, inst.op.family());
        let is_type = family == Family::Type;
        let is_extended = matches!(op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
        let is_variable = matches!(op, Op::Variable | Op::UntypedVariableKHR);
        let is_constant = family == Family::Constant || op == Op::Undef;
        if !(is_type || is_constant || is_variable || is_extended || op == Op::String) {
            return invalid(format!("an Op{op:?} stands outside a function"));
        }
        if op != Op::String {
            self.end_decorations();
        }
        if op == Op::TypeForwardPointer {
            let pointer = self.first_id(inst);
            self.m[pointer].flags |= Flags::TYPE;
        } else if op != Op::ExtInstWithForwardRefsKHR {
            let known = |id: Id| if self.m.is_removed(id) { is_type && self.is_type(id) } else { self.is_global(id) };
            if let Some(&unknown) = self.ids(inst).iter().find(|&&id| !known(id)) {
                return match self.m.op(unknown) {
                    Op::Function => Err(Error::Unsupported(format!("an Op{op:?} outside functions names a function"))),
                    _ => invalid(format!("an Op{op:?} uses an id that is not declared before it")),
                };
            }
        }
        let was_forward = self.is_type(inst.result);
        if was_forward && op != Op::TypePointer {
            return invalid(format!("an OpTypeForwardPointer names an Op{op:?}"));
        }
        let id = self.define(inst);
        if is_type && op != Op::TypeForwardPointer {
            self.m[id].flags |= Flags::TYPE;
        }
        if is_extended && self.m.debug_op(id).is_some() {
            self.m.debug.void = self.m.ty(id);
        }
        let is_decorated = self.m.is_decorated(id);
        if is_decorated
            && is_constant
            && self.m.decoration(id, None, Kind::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32)
        {
            self.m.size_constant = id;
        }
        let is_shared = self.m.is_constant(id)
            || matches!(op, Op::Undef | Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypePointer);
        match (is_shared && !was_forward && !is_decorated).then(|| self.m.register(id)).flatten() {
            Some(known) => self.m.replace_uses(id, known),
            None => self.m.add_global(id),
        }
        Ok(())
    }

    /// Whether a defined id was declared outside functions.
    pub(super) fn is_global(&self, id: Id) -> bool {
        let op = self.m.op(id);
        !self.m[id].flags.contains(Flags::LOCAL)
            && !matches!(op, Op::Removed | Op::Nop | Op::DecorationGroup | Op::Function)
    }

    /// Checks and derives what needs the whole module.
    pub(super) fn finish(&mut self) -> Result<()> {
        if !self.m.directives.iter().any(|directive| directive.op == Op::MemoryModel) {
            return invalid("the module has no OpMemoryModel");
        }
        let special = [ExecutionMode::DenormFlushToZero, ExecutionMode::RoundingModeRTZ].map(|mode| mode as u32);
        for directive in &self.m.directives {
            let names_function = matches!(directive.op, Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId);
            let fits = |(index, &id): (usize, &Id)| match index == 0 && names_function {
                true => self.m.op(id) == Op::Function,
                false => self.is_global(id),
            };
            if !directive.ids.iter().enumerate().all(fits) {
                return invalid(format!("an Op{} names an id of the wrong kind", directive.op.name()));
            }
            match (directive.op, &self.m.words[directive.lits]) {
                (Op::Capability, &[capability]) => self.m.capabilities.push(capability),
                (Op::EntryPoint, &[model, ..]) => self.m.may_have_helpers |= model == ExecutionModel::Fragment as u32,
                (Op::ExecutionMode, &[mode, width]) if special.contains(&mode) => self.m.special_floats |= width / 8,
                _ => {}
            }
        }
        self.m.capabilities.sort_unstable();
        self.m.may_have_helpers |= self.m.has_capability(Capability::Linkage);
        let has = |capability| self.m.has_capability(capability);
        if has(Capability::Kernel) {
            return Err(Error::Unsupported("it is an OpenCL kernel".into()));
        }
        if self.m.entry_points().next().is_none() && !has(Capability::Linkage) {
            return invalid("the module has no entry point");
        }
        let lacks = |capability, bytes| if has(capability) { 0 } else { bytes };
        self.m.storage_only = [lacks(Capability::Int8, 1) | lacks(Capability::Int16, 2), lacks(Capability::Float16, 2)];
        if self.m.has_calls() {
            let Some(functions) = callees_first(&self.m) else {
                return invalid("a function calls itself, directly or through others");
            };
            let mut levels = FxHashMap::<Id, usize>::default();
            for (function, callees) in &functions {
                levels.insert(*function, 1 + callees.iter().map(|callee| levels[callee]).max().unwrap_or(0));
            }
            self.m.nesting = (self.m.nesting + 1) * levels.into_values().max().unwrap_or(1);
        }
        self.distrust_shared_bindings();
        self.note_shared_memory();
        self.m.member_names.sort_by_key(|&(ty, ..)| ty);
        Ok(())
    }
}
