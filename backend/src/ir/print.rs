//! The IR as text, for people. Values are numbered in order of appearance, so equal code prints alike.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::{Flags, Id, Module, Scalar, decode_string};
use crate::grammar::Op;

/// Types and constants print in place down to this depth, and with at most this many parts.
const INLINE_DEPTH: usize = 4;
const INLINE_PARTS: usize = 16;

struct Printer<'m> {
    m: &'m Module,
    text: String,
    names: FxHashMap<Id, String>,
    /// How many values have each debug name; the empty name counts those that have none.
    taken: FxHashMap<String, usize>,
}

pub fn print(m: &Module) -> String {
    let mut printer = Printer { m, text: String::new(), names: FxHashMap::default(), taken: FxHashMap::default() };
    for &global in &m.globals {
        let is_spec = m.op(global).name().starts_with("SpecConstant");
        if m.op(global) == Op::Variable || is_spec {
            printer.instruction(global, 0);
        }
    }
    for &function in &m.functions {
        let (name, params) = (printer.name(function), printer.declare(m.params(m.body(function))));
        let returns = printer.operand(m.ty(function).node(), 0);
        if m.is_imported(function) {
            printer.line(0, format!("\nfn {name}({params}) -> {returns};"));
            continue;
        }
        printer.line(0, format!("\nfn {name}({params}) -> {returns} {{"));
        printer.region(m.body(function), 1, &[]);
        printer.line(0, "}".into());
    }
    printer.text
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, line: String) {
        let _ = writeln!(self.text, "{:indent$}{line}", "", indent = 2 * depth.min(64));
    }

    fn name(&mut self, id: Id) -> String {
        let Self { m, names, taken, .. } = self;
        let name = names.entry(id).or_insert_with(|| {
            let is_label = m.op(id).is_construct() || m.op(id) == Op::Region;
            let given = m.name(id).unwrap_or_default();
            let given: String = given.chars().take_while(|c| c.is_alphanumeric() || "_.".contains(*c)).collect();
            let stem = if is_label { "'".into() } else { format!("%{given}") };
            let count = taken.entry(stem.clone()).and_modify(|count| *count += 1).or_default();
            match (stem.len(), *count) {
                (1, count) => format!("{stem}{count}"),
                (_, 0) => stem,
                (_, count) => format!("{stem}.{count}"),
            }
        });
        name.clone()
    }

    fn list(&mut self, ids: impl IntoIterator<Item = Id>, depth: usize) -> String {
        ids.into_iter().map(|id| self.operand(id, depth)).collect::<Vec<_>>().join(", ")
    }

    fn operand(&mut self, id: Id, depth: usize) -> String {
        let m = self.m;
        let lits = m.lits(id);
        if depth > INLINE_DEPTH || m.args(id).len() > INLINE_PARTS {
            return self.name(id);
        }
        let mut part = |index| self.operand(m.arg(id, index), depth + 1);
        match m.op(id) {
            Op::TypeInt => format!("{}{}", if lits[1] == 0 { 'u' } else { 'i' }, lits[0]),
            Op::TypeFloat => format!("f{}", lits[0]),
            Op::TypeVector | Op::TypeMatrix => format!("{}x{}", part(0), lits[0]),
            Op::TypeArray => format!("[{}; {}]", part(0), part(1)),
            Op::TypeRuntimeArray => format!("[{}]", part(0)),
            Op::TypePointer => format!("*{}", part(0)),
            Op::TypeStruct => self.name(id),
            Op::ConstantComposite => format!("({})", self.list(m.args(id), depth + 1)),
            Op::ConstantTrue | Op::ConstantFalse | Op::Constant => self.scalar(id),
            Op::ConstantNull => "null".into(),
            Op::Undef => "undef".into(),
            Op::String | Op::ExtInstImport => format!("{:?}", decode_string(lits)),
            op => op.name().strip_prefix("Type").map_or_else(|| self.name(id), str::to_lowercase),
        }
    }

    fn scalar(&self, id: Id) -> String {
        let m = self.m;
        match (m.scalar(m.ty(id)), m.bits(id)) {
            (Some(Scalar::Bool), Some(bits)) => (bits == 1).to_string(),
            (Some(int @ Scalar::Int(_)), Some(bits)) if m.lits(m.ty(id))[1] != 0 => int.signed(bits).to_string(),
            (Some(Scalar::Int(_)), Some(bits)) => format!("{bits}u"),
            (Some(Scalar::Float(16)), Some(bits)) => format!("{:?}", half::f16::from_bits(bits as u16)),
            (Some(Scalar::Float(32)), Some(bits)) => format!("{:?}", f32::from_bits(bits as u32)),
            (Some(Scalar::Float(_)), Some(bits)) => format!("{:?}", f64::from_bits(bits)),
            _ => format!("{:#x}", m.lits(id)[0]),
        }
    }

    fn declare(&mut self, values: &[Id]) -> String {
        let declared =
            values.iter().map(|&value| format!("{}: {}", self.name(value), self.operand(self.m.ty(value).node(), 0)));
        declared.collect::<Vec<_>>().join(", ")
    }

    fn region(&mut self, region: Id, depth: usize, hidden: &[Id]) {
        let m = self.m;
        m.insts(region).filter(|inst| !hidden.contains(inst)).for_each(|inst| self.instruction(inst, depth));
    }

    fn expression(&mut self, inst: Id) -> String {
        let m = self.m;
        let mut text = format!("{} {}", m.op(inst).name(), self.list(m.args(inst), 0)).trim_end().to_owned();
        let _ = match StorageClass::from_u32(m.lits(inst).first().copied().unwrap_or(u32::MAX)) {
            Some(class) if m.op(inst) == Op::Variable => write!(text, " {class:?}"),
            _ if m.lits(inst).is_empty() => Ok(()),
            _ => write!(text, " {:?}", m.lits(inst)),
        };
        for decoration in m.decorations(inst) {
            let operands = &m.words[decoration.lits];
            let _ = match decoration.kind() {
                Some(kind) if operands.len() == 1 => {
                    write!(text, " #{kind:?}({})", operands[0])
                }
                Some(kind) => write!(text, " #{kind:?}"),
                None => write!(text, " #{}{operands:?}", decoration.number),
            };
        }
        text
    }

    fn instruction(&mut self, inst: Id, depth: usize) {
        let m = self.m;
        let line = match m.op(inst) {
            op if op.is_construct() => return self.construct(inst, depth),
            Op::Jump => self.jump(inst),
            Op::JumpIf => format!("{} if {}", self.jump(inst), self.operand(m.arg(inst, 0), 0)),
            Op::JumpUnless => format!("{} unless {}", self.jump(inst), self.operand(m.arg(inst, 0), 0)),
            Op::Case => format!("{} on {:?}", self.jump(inst), m.lits(inst)),
            _ if m.ty(inst).is_none() || m.op(m.ty(inst)) == Op::TypeVoid => self.expression(inst),
            _ => format!("{} = {}", self.declare(&[inst]), self.expression(inst)),
        };
        if line != "yield" {
            self.line(depth, line);
        }
    }

    fn jump(&mut self, edge: Id) -> String {
        let m = self.m;
        let target = m.target(edge);
        let verb = match m.op(target) {
            Op::If => "yield".into(),
            Op::Region if m.op(m.parent(target)) == Op::Loop => "repeat".into(),
            Op::Region => format!("enter {}", self.name(target)),
            _ => format!("break {}", self.name(target)),
        };
        if m.params(target).is_empty() { verb } else { format!("{verb}({})", self.list(m.edge_args(edge), 0)) }
    }

    fn construct(&mut self, construct: Id, depth: usize) {
        let m = self.m;
        let results = match m.params(construct) {
            [] => String::new(),
            results => format!("{} = ", self.declare(results)),
        };
        let mut hidden = Vec::new();
        let head = match m.op(construct) {
            Op::If => format!("if {}", self.operand(m.arg(construct, 0), 0)),
            Op::Switch => format!("{}: switch {}", self.name(construct), self.operand(m.arg(construct, 0), 0)),
            Op::Loop => format!("{}: {}", self.name(construct), self.loop_head(construct, &mut hidden)),
            op => format!("{}: {}", self.name(construct), op.name().to_lowercase()),
        };
        self.line(depth, format!("{results}{head} {{"));
        for (index, &region) in m.regions(construct).iter().enumerate() {
            if m.op(construct) == Op::Switch && index > 0 {
                let line = format!("}} case {}({}) {{", self.name(region), self.declare(m.params(region)));
                self.line(depth, line);
            } else if index > 0 && !(m.is_bare(region) && m.falls_through(region) && m.params(construct).is_empty()) {
                self.line(depth, "} else {".into());
            }
            self.region(region, depth + 1, &hidden);
        }
        self.line(depth, "}".into());
    }

    /// A counted loop prints its step, and its test if that is one comparison, in its head rather than its body.
    fn loop_head(&mut self, construct: Id, hidden: &mut Vec<Id>) -> String {
        let m = self.m;
        let body = m.body(construct);
        let mut params = Vec::new();
        for (&param, first) in m.params(body).iter().zip(m.args(construct)) {
            params.push(format!("{} = {}", self.declare(&[param]), self.operand(first, 0)));
        }
        let params = params.join(", ");
        let Some((exit, step)) = m.counted_parts(construct).filter(|_| m[construct].flags.contains(Flags::COUNTED))
        else {
            return format!("loop ({params})");
        };
        let mut test = self.operand(m.arg(exit, 0), 0);
        if m.first(body) == m.arg(exit, 0) && m.next(m.first(body)) == exit {
            hidden.push(m.first(body));
            test = format!("{test} = {}", self.expression(m.first(body)));
        }
        hidden.push(step);
        format!("for ({params}; {test}; {} = {})", self.name(step), self.expression(step))
    }
}
