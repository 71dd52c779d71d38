//! Mends the resources of glslang's HLSL output, above all by giving each a binding of its own.
//!
//! Direct3D numbers `b`, `t` and `u` registers apart, and glslang maps `b0`, `t0` and `u0` all to binding 0.

use std::collections::{BTreeMap, BTreeSet};

use spirv::{Decoration, Op};

/// How the names of hidden counters end.
const COUNTER: &str = "@count";

/// The offset, opcode and operands of each instruction of glslang's output.
fn instructions(words: &[u32]) -> impl Iterator<Item = (usize, Option<Op>, &[u32])> {
    let mut next = 5;
    std::iter::from_fn(move || {
        let (at, first) = (next, *words.get(next)?);
        next += (first >> 16) as usize;
        Some((at, Op::from_u32(first & 0xffff), words.get(at + 1..next)?))
    })
}

/// Adds the offset that glslang leaves off the hidden counter of a RWStructuredBuffer that is passed to a function.
pub fn lay_out_counters(words: &mut Vec<u32>) {
    let (mut bare, mut place) = (BTreeSet::new(), None);
    for (at, op, operands) in instructions(words) {
        match (op, operands) {
            (Some(Op::MemberName), [id, 0, name @ ..]) if text(name) == COUNTER => _ = bare.insert(*id),
            (Some(Op::MemberDecorate), [id, 0, kind, _]) if *kind == Decoration::Offset as u32 => _ = bare.remove(id),
            (Some(Op::Decorate), _) => place = Some(at),
            _ => {}
        }
    }
    if let Some(at) = place {
        let offset = |id| [5 << 16 | Op::MemberDecorate as u32, id, 0, Decoration::Offset as u32, 0];
        words.splice(at..at, bare.into_iter().flat_map(offset));
    }
}

/// Moves each resource whose binding an earlier one has to the lowest free binding of its set, and says so.
///
/// Resources in use come before unused ones. Samplers stay: one that shares a texture's number is combined with it.
/// Where the source `chooses_bindings`, only the hidden counters that are in use move, for which it cannot choose.
pub fn separate(words: &mut [u32], chooses_bindings: bool) -> Vec<String> {
    let (mut names, mut sets, mut binding_words) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    let (mut samplers, mut variables, used) = (BTreeSet::new(), Vec::new(), used_pointers(words));
    for (at, op, operands) in instructions(words) {
        match (op, operands) {
            (Some(Op::Name), [id, name @ ..]) => _ = names.insert(*id, text(name)),
            (Some(Op::Decorate), &[id, kind, set]) if kind == Decoration::DescriptorSet as u32 => {
                _ = sets.insert(id, set)
            }
            (Some(Op::Decorate), &[id, kind, _]) if kind == Decoration::Binding as u32 => {
                binding_words.insert(id, at + 3);
            }
            (Some(Op::TypeSampler), &[id]) => _ = samplers.insert(id),
            (Some(Op::TypeArray | Op::TypeRuntimeArray), &[id, inner, ..])
            | (Some(Op::TypePointer), &[id, _, inner]) => {
                if samplers.contains(&inner) {
                    samplers.insert(id);
                } else if let Some(name) = names.get(&inner) {
                    names.insert(id, name.clone());
                }
            }
            (Some(Op::Variable), &[ty, id, ..]) if binding_words.contains_key(&id) && !samplers.contains(&ty) => {
                // A cbuffer's variable has no name, but its block has.
                let name = [id, ty].iter().find_map(|id| names.get(id).filter(|name| !name.is_empty()));
                variables.push((id, name.cloned().unwrap_or_default()));
            }
            _ => {}
        }
    }
    // glslang declares a counter twice if its buffer is passed to a function.
    let is_counter = |name: &str| name.ends_with(COUNTER);
    let used_names: BTreeSet<_> =
        variables.iter().filter(|(id, _)| used.contains(id)).map(|(_, name)| name.clone()).collect();
    let is_used = |id: &u32, name: &String| used.contains(id) || (is_counter(name) && used_names.contains(name));
    variables.sort_by_key(|(id, name)| (chooses_bindings && is_counter(name), !is_used(id, name), *id));
    let set_of = |id: &u32| sets.get(id).copied().unwrap_or(0);
    let mut taken: BTreeSet<_> = binding_words.iter().map(|(id, &at)| (set_of(id), words[at])).collect();
    let (mut owned, mut counters, mut moves) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
    for (id, name) in variables {
        let (set, binding) = (set_of(&id), &mut words[binding_words[&id]]);
        if let Some(&known) = counters.get(&name) {
            *binding = known;
            continue;
        }
        let may_move = !chooses_bindings || (is_counter(&name) && is_used(&id, &name));
        if !owned.insert((set, *binding)) && may_move {
            let free = (0..u32::MAX).find(|&free| taken.insert((set, free))).unwrap_or(*binding);
            let (other, advice) = match is_counter(&name) {
                true => ("resource", ""),
                false => ("register", "; [[vk::binding]] chooses one"),
            };
            moves.extend(is_used(&id, &name).then(|| {
                format!("\"{name}\" shares binding {binding} of set {set} with another {other} and is moved to binding {free}{advice}")
            }));
            *binding = free;
        }
        counters.extend(is_counter(&name).then_some((name, *binding)));
    }
    moves
}

/// The variables and parameters that are accessed, in their function or in one that they are passed to.
fn used_pointers(words: &[u32]) -> BTreeSet<u32> {
    let (mut work, mut function, mut place) = (Vec::new(), 0, 0);
    // Each parameter's function and place, and what calls pass there.
    let (mut params, mut passed) = (BTreeMap::new(), BTreeMap::<_, Vec<u32>>::new());
    for (_, op, operands) in instructions(words) {
        match (op, operands) {
            (Some(Op::Function), &[_, id, ..]) => (function, place) = (id, 0),
            (Some(Op::FunctionParameter), &[_, id]) => {
                params.insert(id, (function, place));
                place += 1;
            }
            (Some(Op::FunctionCall), &[_, _, callee, ref arguments @ ..]) => {
                (0..).zip(arguments).for_each(|(place, &id)| passed.entry((callee, place)).or_default().push(id));
            }
            (Some(Op::Load | Op::AccessChain | Op::ArrayLength | Op::ImageTexelPointer), &[_, _, base, ..]) => {
                work.push(base)
            }
            _ => {}
        }
    }
    let mut used = BTreeSet::new();
    while let Some(pointer) = work.pop() {
        used.insert(pointer);
        work.extend(params.get(&pointer).and_then(|param| passed.remove(param)).into_iter().flatten());
    }
    used
}

fn text(literal: &[u32]) -> String {
    let bytes = literal.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&Vec::from_iter(bytes)).into_owned()
}
