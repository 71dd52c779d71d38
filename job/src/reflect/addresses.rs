//! Which integers of a block are device addresses, and which pointers are stepped through memory.
//!
//! A shader may take an address as a `uint64_t` or a `uvec2`, and only its code tells: the search goes back from each
//! conversion to a pointer, through sums, copies, variables and calls, to a member that is loaded.

use std::collections::{HashMap, HashSet};

use spirv::{Op, StorageClass};

use crate::words::instructions;

/// How many instructions one search looks at.
const MAX_VISITS: usize = 256;

#[derive(Default)]
pub(super) struct Addresses {
    /// For a struct's member that is an integer address, the pointer type that it is converted to.
    pub members: HashMap<(u32, u32), u32>,
    /// The pointer types whose values are computed from others, as if they pointed into an array.
    pub stepped: HashSet<u32>,
}

#[derive(Default)]
struct Code<'a> {
    /// The opcode, the type and the further operands of the values that matter. A type has none of its own.
    definitions: HashMap<u32, (Op, u32, &'a [u32])>,
    /// What is stored to a variable, passed for a parameter, or returned by a function.
    sources: HashMap<u32, Vec<u32>>,
}

/// One search.
struct Search<'a> {
    code: &'a Code<'a>,
    seen: HashSet<u32>,
    found: Vec<(u32, u32)>,
    adds: bool,
}

pub(super) fn find(words: &[u32]) -> Addresses {
    let (mut code, mut addresses) = (Code::default(), Addresses::default());
    let is_address = |(op, operands): (Option<Op>, &[u32])| {
        op == Some(Op::TypePointer) && operands.get(1) == Some(&(StorageClass::PhysicalStorageBuffer as u32))
    };
    let pointers: HashSet<u32> = instructions(words).filter(|&inst| is_address(inst)).map(|inst| inst.1[0]).collect();
    if pointers.is_empty() {
        return addresses;
    }
    let (mut conversions, mut calls, mut parameters, mut function) = (Vec::new(), Vec::new(), HashMap::new(), 0);
    for (op, operands) in instructions(words) {
        match (op, operands) {
            (Some(Op::Function), &[_, id, ..]) => function = id,
            (Some(Op::FunctionParameter), &[_, id]) => parameters.entry(function).or_insert_with(Vec::new).push(id),
            (Some(Op::Store), &[pointer, value, ..]) => code.sources.entry(pointer).or_default().push(value),
            (Some(Op::ReturnValue), &[value]) => code.sources.entry(function).or_default().push(value),
            (Some(Op::FunctionCall), &[_, id, callee, ref arguments @ ..]) => {
                code.sources.insert(id, vec![callee]);
                calls.push((callee, arguments));
            }
            (Some(Op::PtrAccessChain | Op::InBoundsPtrAccessChain), &[_, _, base, ..]) => {
                addresses.stepped.extend(code.definitions.get(&base).map(|base| base.1));
            }
            (Some(Op::ConvertUToPtr | Op::Bitcast), &[ty, _, value]) if pointers.contains(&ty) => {
                conversions.push((ty, value));
            }
            _ => {}
        }
        match (op, operands) {
            (Some(op @ (Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer)), [id, rest @ ..]) => {
                code.definitions.insert(*id, (op, 0, rest));
            }
            (Some(op), [ty, id, rest @ ..]) if has_typed_result(op) => {
                _ = code.definitions.insert(*id, (op, *ty, rest))
            }
            _ => {}
        }
    }
    for (callee, arguments) in calls {
        for (&parameter, &argument) in parameters.get(&callee).into_iter().flatten().zip(arguments) {
            code.sources.entry(parameter).or_default().push(argument);
        }
    }
    for (pointer, value) in conversions {
        let mut search = Search { code: &code, seen: HashSet::new(), found: Vec::new(), adds: false };
        search.visit(value);
        addresses.stepped.extend(search.adds.then_some(pointer));
        search.found.into_iter().for_each(|member| _ = addresses.members.entry(member).or_insert(pointer));
    }
    addresses
}

fn has_typed_result(op: Op) -> bool {
    let operands = rspirv::grammar::INSTRUCTION_TABLE.get(op).operands;
    operands.first().is_some_and(|first| first.kind == rspirv::grammar::OperandKind::IdResultType)
}

impl Code<'_> {
    fn operands(&self, id: u32) -> Option<&[u32]> {
        Some(self.definitions.get(&id)?.2)
    }

    /// The innermost member of a struct on the way from a type along some indices.
    fn member(&self, mut ty: u32, indices: impl Iterator<Item = Option<u32>>) -> Option<(u32, u32)> {
        let mut last = None;
        for index in indices {
            let Some(&(op, _, parts)) = self.definitions.get(&ty) else { break };
            let part = if op == Op::TypeStruct { last.insert((ty, index?)).1 } else { 0 };
            ty = *parts.get(part as usize)?;
        }
        last
    }

    /// The member that an access chain leads to, unless it lies in a variable of the shader's own.
    fn member_at(&self, base: u32, indices: &[u32]) -> Option<(u32, u32)> {
        let &[class, pointee] = self.operands(self.definitions.get(&base)?.1)? else { return None };
        let literal = |&index: &u32| self.operands(index)?.first().copied();
        self.member(pointee, indices.iter().map(literal)).filter(|_| class != StorageClass::Function as u32)
    }
}

impl Search<'_> {
    /// Returns whether the value comes from an address.
    fn visit(&mut self, id: u32) -> bool {
        if self.seen.len() == MAX_VISITS || !self.seen.insert(id) {
            return false;
        }
        let code = self.code;
        let all = |search: &mut Self, ids: &[u32]| ids.iter().fold(false, |any, &id| search.visit(id) | any);
        let member = match code.definitions.get(&id).map(|&(op, _, operands)| (op, operands)) {
            Some((Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..])) => {
                code.member_at(base, indices).ok_or(base)
            }
            Some((Op::CompositeExtract, &[whole, ref path @ ..])) => {
                let ty = code.definitions.get(&whole).map_or(0, |whole| whole.1);
                code.member(ty, path.iter().copied().map(Some)).ok_or(whole)
            }
            // Only one term of a sum is the address. It is usually written first.
            Some((Op::IAdd | Op::ISub | Op::IAddCarry | Op::BitwiseAnd, terms)) => {
                self.adds = true;
                return terms.iter().any(|&term| self.visit(term));
            }
            Some((Op::ConvertPtrToU, _)) => return true,
            Some((Op::Load | Op::Bitcast | Op::CopyObject | Op::CompositeConstruct, &[first, ..])) => Err(first),
            Some((Op::Select, [_, choices @ ..])) | Some((Op::Phi, choices)) => return all(self, choices),
            _ => return all(self, code.sources.get(&id).map_or(&[], Vec::as_slice)),
        };
        member.map(|member| self.found.push(member)).map_or_else(|source| self.visit(source), |()| true)
    }
}
