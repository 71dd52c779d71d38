//! A function of the IR, written as one expression: `(UMin (IAdd x 1) y)`.
//!
//! A program has one type, `t`, such as `i8` or `u16x2`. Numbers and the inputs `x`, `y` and `z` have that type, unless
//! `:type` follows them. An operation has the type of its first operand unless it is plain what else or `:type` follows
//! it. `#1` is a literal. `(If condition yes no)` has real arms, and `(Loop first next goes_on result)` counts with `i`.
//!
//! | Type | | Inputs |
//! |---|---|---|
//! | `s` | `t` with the other signedness | `n` |
//! | `b` | As many booleans as `t` has lanes | `p`, `q` |
//! | `t2`, `t4` | Vectors of `t` | `w`; `u`, `v` |
//! | `pair`, `twin` | Two structs of a `t` and a `t2` | `r` |
//!
//! `table` points to the constants `[[1, 2], [3, 4]]`.

use std::collections::HashMap;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use spirv::StorageClass;

use super::machine::{Machine, Val};
use super::oracle::{boundaries, float_bits, float_value};
use crate::Options;
use crate::grammar::Op;
use crate::ir::{self, Flags, Id, Module, Scalar, Ty};
use crate::pass::Context;
use crate::target::Target;

pub type Pass = fn(&mut Module, &mut Context) -> bool;

pub fn op(name: &str) -> Op {
    static BY_NAME: LazyLock<HashMap<&str, Op>> = LazyLock::new(|| {
        let core = (0..7000).filter_map(|number| Some(Op::core(number)?.0));
        core.chain((0..100).filter_map(|number| Some(Op::glsl(number)?.0))).map(|op| (op.name(), op)).collect()
    });
    *BY_NAME.get(name).unwrap_or_else(|| panic!("there is no operation {name}"))
}

#[derive(Clone)]
pub struct Program {
    pub m: Module,
    text: String,
    ty: &'static str,
    inputs: Vec<(String, Id)>,
}

/// Equal instructions are made once, as after value numbering.
type Made = HashMap<(Op, Ty, Vec<Id>, Vec<u32>), Id>;
type Words<'a> = std::iter::Peekable<std::str::SplitWhitespace<'a>>;

impl Program {
    pub fn new(text: &str, ty: &'static str) -> Program {
        let mut m = Module::new(0x1_0400, 0, &[]);
        let function = m.create(Op::Function, Ty::NONE, &[], &[0]);
        let (body, end) = (m.add_region(function), m.create(Op::ReturnValue, Ty::NONE, &[], &[]));
        m.functions.push(function);
        m.append(body, end);
        let mut program = Program { m, text: text.into(), ty, inputs: Vec::new() };
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let result = program.expression(&mut spaced.split_whitespace().peekable(), end, Id::NONE, &mut Made::new());
        program.m.push_arg(end, result);
        program.m[function].ty = program.m.ty(result);
        ir::verify(&program.m).unwrap_or_else(|fault| panic!("{text} of {ty}: {fault}"));
        program
    }

    fn named_type(&mut self, name: &str) -> Ty {
        let (own, lanes) = self.ty.split_once('x').map_or((self.ty, String::new()), |(own, n)| (own, format!("x{n}")));
        if let Some((lane, lanes)) = name.split_once('x') {
            let lane = self.named_type(lane);
            return self.m.vector_type(lane, lanes.parse().unwrap());
        }
        match name.split_at(1) {
            ("t", "") => self.named_type(self.ty),
            ("b", "") => self.named_type(&format!("bool{lanes}")),
            ("s", "") => self.named_type(&format!("{}{}{lanes}", if &own[..1] == "u" { "i" } else { "u" }, &own[1..])),
            _ if name == "bool" => self.m.bool_type(),
            _ if name == "pair" || name == "twin" => {
                let members = ["t", "t2"].map(|member| self.named_type(member).node());
                // Literals mean nothing to a struct, but keep the two apart.
                self.m.intern_type(Op::TypeStruct, &members, &[(name == "twin").into()])
            }
            ("t", lanes) => self.named_type(&format!("{own}x{lanes}")),
            ("f", width) => self.m.intern_type(Op::TypeFloat, &[], &[width.parse().unwrap()]),
            (sign, width) => self.m.intern_type(Op::TypeInt, &[], &[width.parse().unwrap(), (sign == "i").into()]),
        }
    }

    fn leaf(&mut self, name: &str, given: Option<&str>) -> Id {
        let ty = self.named_type(given.unwrap_or(match name {
            "p" | "q" | "true" | "false" => "b",
            "n" => "s",
            "w" => "t2",
            "u" | "v" => "t4",
            "r" => "pair",
            _ => "t",
        }));
        let m = &mut self.m;
        let bits = match (name, m.shape(ty).map(|shape| shape.scalar)) {
            ("x" | "y" | "z" | "n" | "p" | "q" | "r" | "u" | "v" | "w", _) => {
                if self.inputs.iter().all(|(known, _)| known != name) {
                    self.inputs.push((name.into(), m.add_param(m.body(m.functions[0]), ty)));
                }
                return self.inputs.iter().find(|(known, _)| known == name).unwrap().1;
            }
            ("undef", _) => return m.undef(ty),
            ("null", _) => return m.intern(Op::ConstantNull, ty, &[], &[]),
            ("table", _) => return table(m, ty),
            ("true" | "false", _) => (name == "true").into(),
            (_, Some(Scalar::Float(width))) => float_bits(width, name.parse().unwrap()),
            ("min" | "max", Some(scalar)) => scalar.mask() / 2 + u64::from(name == "min"),
            _ => name.parse::<i64>().unwrap() as u64,
        };
        m.constant(ty, bits)
    }

    /// Reads one expression, and builds it before `at`.
    fn expression(&mut self, words: &mut Words, at: Id, counter: Id, made: &mut Made) -> Id {
        let is_call = words.next_if_eq(&"(").is_some();
        let word = words.next().unwrap();
        let (name, given) = word.split_once(':').map_or((word, None), |(name, ty)| (name, Some(ty)));
        let value = match name {
            "i" => return counter,
            _ if !is_call => return self.leaf(name, given),
            "If" => {
                let condition = self.expression(words, at, counter, made);
                let (construct, ends) = self.m.before(at).empty_branch(condition);
                for end in ends {
                    let value = self.expression(words, end, counter, &mut made.clone());
                    self.m.push_arg(end, value);
                }
                self.m.add_param(construct, self.m.ty(self.m.arg(ends[0], 0)))
            }
            "Loop" => {
                let (first, made) = (self.expression(words, at, counter, made), &mut made.clone());
                let construct = self.m.before(at).with_lits(Op::Loop, Ty::NONE, &[first], &[0]);
                let body = self.m.add_region(construct);
                let (counter, back) = (self.m.add_param(body, self.m.ty(first)), self.m.append_jump(body, body, &[]));
                let [next, goes_on, result] = [(); 3].map(|()| self.expression(words, back, counter, made));
                self.m.before(back).jump_when(goes_on, false, construct, &[result]);
                self.m.push_arg(back, next);
                self.m.add_param(construct, self.m.ty(result))
            }
            _ => {
                let (op, mut args, mut lits) = (op(name), Vec::new(), Vec::new());
                while words.peek() != Some(&")") {
                    match words.next_if(|word| word.starts_with('#')) {
                        Some(literal) => lits.push(literal[1..].parse::<i32>().unwrap() as u32),
                        None => args.push(self.expression(words, at, counter, made)),
                    }
                }
                let ty = given.map(|name| self.named_type(name)).unwrap_or_else(|| self.result_type(op, &args, &lits));
                let key = (op, ty, args.clone(), lits.clone());
                *made.entry(key).or_insert_with(|| self.m.before(at).with_lits(op, ty, &args, &lits))
            }
        };
        assert_eq!(words.next(), Some(")"), "{}", self.text);
        value
    }

    fn result_type(&mut self, op: Op, args: &[Id], lits: &[u32]) -> Ty {
        let (m, name) = (&mut self.m, op.name());
        let first = m.ty(args[0]);
        match op {
            Op::Select | Op::CompositeInsert => m.ty(args[1]),
            Op::CompositeExtract => m.part_type(first, lits),
            Op::VectorExtractDynamic => m.lane_type(first),
            Op::VectorShuffle => m.vector_type(m.lane_type(first), lits.len()),
            Op::Load => m.pointee(args[0]),
            Op::AccessChain => {
                m.pointer_type(StorageClass::Private, m.part_type(m.pointee(args[0]), &vec![0; args.len() - 1]))
            }
            _ if name.contains("Equal") || name.contains("Than") => self.named_type("b"),
            _ => first,
        }
    }

    /// The result as an expression, in a form that is only good for comparing.
    pub fn show(&self) -> String {
        self.show_value(self.m.arg(self.m.terminator(self.m.body(self.m.functions[0])), 0))
    }

    fn show_value(&self, value: Id) -> String {
        let m = &self.m;
        let all =
            |ids: &mut dyn Iterator<Item = Id>| ids.map(|id| format!(" {}", self.show_value(id))).collect::<String>();
        match (self.inputs.iter().find(|(_, id)| *id == value), m.lanes(value)) {
            (Some((name, _)), _) => name.clone(),
            (_, Some(lanes)) => format!("{lanes:?}"),
            _ if m.op(value) != Op::Param => {
                format!("({}{} {:?})", m.op(value).name(), all(&mut m.args(value)), m.lits(value))
            }
            _ if m.op(m.parent(value)) == Op::Region => "i".into(),
            _ => format!(
                "({}{})",
                m.op(m.parent(value)).name(),
                all(&mut m.args(m.parent(value)).chain(m.sources(value)))
            ),
        }
    }

    /// The program after a pass, if that changes it.
    pub fn after(&self, pass: Pass, options: &Options) -> Option<Program> {
        let mut after = self.clone();
        let mut cx = Context::new(options, Target::new(options).unwrap(), false);
        let changed = pass(&mut after.m, &mut cx);
        ir::verify(&after.m).unwrap_or_else(|fault| panic!("{} of {}: {fault}", self.text, self.ty));
        changed.then_some(after)
    }

    /// Every combination of inputs, if there are at most `all`. Otherwise `some`, most of them made of boundary values
    /// and of the neighbours of the program's constants.
    pub fn samples(&self, all: u64, some: usize) -> Vec<Vec<Val>> {
        let types: Vec<Ty> = self.inputs.iter().map(|&(_, input)| self.m.ty(input)).collect();
        let bits: u32 = types.iter().map(|&ty| self.m.scalar(ty).map_or(64, Scalar::width)).sum();
        if bits < 64 && 1 << bits <= all {
            let split = |mut rest: u64| {
                let next = |scalar: Scalar| {
                    let bits = rest & scalar.mask();
                    rest >>= scalar.width();
                    Val::Bits(bits)
                };
                types.iter().map(|&ty| self.m.scalar(ty).unwrap()).map(next).collect()
            };
            return (0..1 << bits).map(split).collect();
        }
        let mut rng = TestRng::deterministic_rng(RngAlgorithm::XorShift);
        let shapes = types.iter().filter_map(|&ty| Some(self.m.shape(ty)?.scalar));
        let lane = shapes.max_by_key(|scalar| scalar.width()).unwrap_or(Scalar::Int(8));
        let constants = self.m.globals.iter().filter_map(|&global| self.m.int(global));
        let near = constants.flat_map(|k| [k.wrapping_sub(1), k, k.wrapping_add(1)]);
        let likely: Vec<u64> = boundaries(lane).into_iter().chain(near).collect();
        (0..some).map(|_| types.iter().map(|&ty| self.sample(ty, &likely, &mut rng)).collect()).collect()
    }

    fn sample(&self, ty: Ty, likely: &[u64], rng: &mut TestRng) -> Val {
        let Some(scalar) = self.m.scalar(ty) else {
            let parts =
                (0..self.m.length(ty).unwrap()).map(|index| self.sample(self.m.element(ty, index), likely, rng));
            return Val::Parts(parts.collect());
        };
        let random = rng.next_u64() >> (rng.next_u32() % 2 * (rng.next_u32() % 64));
        let bits = likely.get(rng.next_u32() as usize % (likely.len() * 3 / 2)).unwrap_or(&random) & scalar.mask();
        Val::Bits(if let Scalar::Float(width) = scalar { float_bits(width, float_value(width, bits)) } else { bits })
    }

    /// Asserts that `after` gives the same wherever this is defined. Returns how often that was.
    pub fn assert_kept_by(&self, after: &Program, samples: &[Vec<Val>]) -> usize {
        let (mut old, mut new, mut defined) = (Machine::new(&self.m), Machine::new(&after.m), 0);
        for inputs in samples {
            let Some(expected) = old.run(inputs).filter(|value| *value != Val::Undefined) else { continue };
            let actual = new.run(inputs);
            assert!(
                actual.as_ref().is_some_and(|actual| expected.allows(actual)),
                "{} of {} gives {expected:x?} for {inputs:x?}, but {actual:x?} as\n{}",
                self.text,
                self.ty,
                ir::print(&after.m)
            );
            defined += 1;
        }
        defined
    }
}

fn table(m: &mut Module, ty: Ty) -> Id {
    let array = |m: &mut Module, parts: [Id; 2]| {
        let (element, two) = (m.ty(parts[0]), m.uint(2));
        let ty = m.intern_type(Op::TypeArray, &[element.node(), two], &[]);
        m.intern(Op::ConstantComposite, ty, &parts, &[])
    };
    let rows = [[1, 2], [3, 4]].map(|row| {
        let row = row.map(|number| m.constant(ty, number));
        array(m, row)
    });
    let whole = array(m, rows);
    let pointer = m.pointer_type(StorageClass::Private, m.ty(whole));
    let variable = m.intern(Op::Variable, pointer, &[whole], &[StorageClass::Private as u32]);
    m[variable].flags |= Flags::NON_WRITABLE;
    variable
}
