//! A module's instructions, with their names, decorations and source lines.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};
use spvhone_job::words::{instructions, string};

/// An instruction's index in its module.
pub type Site = u32;

/// A site fits in this many bits.
pub const SITE_BITS: u32 = 20;

/// An id, or a member of it.
type Target = (u32, Option<u32>);

pub struct Instruction {
    pub op: Op,
    /// Its type and its result, or 0.
    pub ty: u32,
    pub id: u32,
    pub args: Box<[u32]>,
    /// The file's string and the line that were last given, and whether that was within its block.
    pub line: Option<(u32, u32, bool)>,
    function: u32,
}

impl Instruction {
    /// With its type and its result.
    pub fn with(&self, op: Op, args: &[u32]) -> Instruction {
        Instruction { op, args: args.into(), ..*self }
    }
}

#[derive(Default)]
pub struct Module {
    pub name: String,
    pub instructions: Vec<Instruction>,
    sites: FxHashMap<u32, Site>,
    names: FxHashMap<Target, String>,
    decorations: FxHashMap<Target, Vec<(u32, u32)>>,
}

impl Module {
    pub fn read(name: &str, words: &[u32]) -> Result<Module, String> {
        let mut module = Module { name: name.into(), ..Module::default() };
        let (mut line, mut function) = (None, 0);
        for (op, operands) in instructions(words) {
            let op = op.ok_or("an opcode that SPIR-V's grammar does not have")?;
            let has = |kind| INSTRUCTION_TABLE.get(op).operands.iter().any(|operand| operand.kind == kind);
            let mut rest = operands.iter().copied();
            let [ty, id] = [OperandKind::IdResultType, OperandKind::IdResult]
                .map(|kind| if has(kind) { rest.next().unwrap_or(0) } else { 0 });
            let args: Box<[u32]> = rest.collect();
            match (op, &args[..]) {
                (Op::Line, &[file, number, ..]) => line = Some((file, number, true)),
                (Op::Label, _) => line = line.map(|(file, number, _)| (file, number, false)),
                (Op::Function, _) => function = id,
                (Op::FunctionEnd, _) => (function, line) = (0, None),
                (Op::ExtInst, &[set, 103, source, start, ..]) if module.text(set).ends_with("DebugInfo.100") => {
                    let operand = |id, index| module.get(id)?.args.get(index).copied();
                    line = operand(source, 2).zip(operand(start, 0)).map(|(file, number)| (file, number, true));
                }
                _ => module.annotate(op, &args),
            }
            if id != 0 {
                module.sites.insert(id, module.instructions.len() as Site);
            }
            module.instructions.push(Instruction { op, ty, id, args, line, function });
        }
        if module.instructions.len() >> SITE_BITS > 0 {
            return Err(format!("room for more than {} instructions", 1 << SITE_BITS));
        }
        Ok(module)
    }

    fn annotate(&mut self, op: Op, args: &[u32]) {
        let mut decorate = |target, kind, values: &[u32]| {
            self.decorations.entry(target).or_default().push((kind, values.first().copied().unwrap_or(0)))
        };
        let (group, targets): (_, Vec<Target>) = match (op, args) {
            (Op::Name, &[id, ref text @ ..]) => return self.names.extend([((id, None), string(text).0)]),
            (Op::MemberName, &[id, at, ref text @ ..]) => return self.names.extend([((id, Some(at)), string(text).0)]),
            (Op::Decorate, &[id, kind, ref values @ ..]) => return decorate((id, None), kind, values),
            (Op::MemberDecorate, &[id, at, kind, ref values @ ..]) => return decorate((id, Some(at)), kind, values),
            (Op::GroupDecorate, &[group, ref ids @ ..]) => (group, ids.iter().map(|&id| (id, None)).collect()),
            (Op::GroupMemberDecorate, &[group, ref pairs @ ..]) => {
                (group, pairs.as_chunks().0.iter().map(|&[id, at]| (id, Some(at))).collect())
            }
            _ => return,
        };
        let shared = self.decorations.get(&(group, None)).cloned().unwrap_or_default();
        targets.into_iter().for_each(|target| self.decorations.entry(target).or_default().extend(&shared));
    }

    pub fn site(&self, id: u32) -> Option<Site> {
        self.sites.get(&id).copied()
    }

    pub fn at(&self, site: Site) -> &Instruction {
        &self.instructions[site as usize]
    }

    pub fn get(&self, id: u32) -> Option<&Instruction> {
        self.site(id).map(|site| self.at(site))
    }

    /// Of an `OpString` or an imported set.
    pub fn text(&self, id: u32) -> String {
        self.get(id).map(|instruction| string(&instruction.args).0).unwrap_or_default()
    }

    pub fn name(&self, id: u32, member: Option<u32>) -> Option<&str> {
        self.names.get(&(id, member)).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// Its first operand, or 0 if it has none.
    pub fn decoration(&self, id: u32, member: Option<u32>, kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member))?.iter().find(|own| own.0 == kind as u32).map(|own| own.1)
    }

    /// `file:line`, or else the best that the module can say.
    pub fn location(&self, site: Site) -> String {
        let Instruction { op, id, line, function, .. } = *self.at(site);
        if let Some((file, number, _)) = line {
            return format!("{}:{number}", self.text(file));
        }
        let function = self.name(function, None).and_then(|name| name.split('(').next());
        let within = function.map(|name| format!(" in {name}")).unwrap_or_default();
        let which = if id == 0 { format!("instruction {site}") } else { format!("%{id}") };
        format!("{} ({which}, Op{op:?}{within})", self.name)
    }
}
