//! Push constants that always have one value, given by name.

use spirv::StorageClass;

use super::given::Given;
use crate::grammar::Op;
use crate::ir::{Id, Lits, Module, Ty};
use crate::{Error, Options};

/// How deep, and how many, members are listed.
const MAX_DEPTH: usize = 16;
const MAX_MEMBERS: usize = 1 << 16;

struct Member {
    block: Id,
    /// The names from the block down, between dots.
    name: String,
    path: Lits,
}

pub fn set_push_constants(m: &mut Module, options: &Options) -> Result<(), Error> {
    let mut members = Vec::new();
    for &block in m.globals.iter().filter(|_| !options.push_constants.is_empty()) {
        if m.op(block) == Op::Variable && m.class_of(block) == Some(StorageClass::PushConstant) {
            list(m, m.pointee(block), &Member { block, name: String::new(), path: Lits::new() }, &mut members);
        }
    }
    for (name, text) in &options.push_constants {
        for Member { block, path, .. } in named(&members, name).map_err(Error::Usage)? {
            let ty = m.part_type(m.pointee(*block), path);
            let value = Given::Text(text)
                .constant(m, ty)
                .map_err(|problem| Error::Usage(format!("push constant \"{name}\": {problem}")))?;
            let loads = m.find(|inst| m.op(inst) == Op::Load && m.root(m.arg(inst, 0)) == *block);
            loads.into_iter().for_each(|load| substitute(m, load, path, value));
        }
    }
    Ok(())
}

/// The named members of a struct and of the structs in it.
fn list(m: &Module, ty: Ty, outer: &Member, found: &mut Vec<Member>) {
    for (index, part) in (0..).zip(m.members(ty)).filter(|_| m.op(ty) == Op::TypeStruct && outer.path.len() < MAX_DEPTH)
    {
        if found.len() > MAX_MEMBERS {
            return;
        }
        let own = m.member_name(ty, index).unwrap_or_else(|| index.to_string());
        let name = if outer.name.is_empty() { own } else { format!("{}.{own}", outer.name) };
        let member = Member { block: outer.block, name, path: outer.path.iter().copied().chain([index]).collect() };
        list(m, part, &member, found);
        found.push(member);
    }
}

/// The member with this whole name, in each block that has it. Failing that, the only one whose name ends so.
fn named<'a>(members: &'a [Member], name: &str) -> Result<Vec<&'a Member>, String> {
    let tail = format!(".{name}");
    let mut found: Vec<_> = members.iter().filter(|member| member.name == name).collect();
    if found.is_empty() {
        found.extend(members.iter().filter(|member| member.name.ends_with(&tail)));
    }
    let names = |members: &mut dyn Iterator<Item = &Member>| {
        let names: Vec<_> = members.map(|member| member.name.as_str()).collect();
        if names.is_empty() { "none".into() } else { names.join(", ") }
    };
    match found.first() {
        None => Err(format!("push constant \"{name}\" does not exist; the shader has {}", names(&mut members.iter()))),
        Some(first) if found.iter().any(|other| other.name != first.name) => {
            Err(format!("push constant \"{name}\" is ambiguous; name one of {}", names(&mut found.into_iter())))
        }
        Some(_) => Ok(found),
    }
}

/// Makes a load give `value` for the member at `path`, whether it reads a part of that member or more than it.
fn substitute(m: &mut Module, load: Id, path: &[u32], value: Id) {
    let read: Option<Lits> = m.path(m.arg(load, 0)).into_iter().map(|index| Some(m.int(index)? as u32)).collect();
    let Some(read) = read else { return };
    if let Some(rest) = read.strip_prefix(path) {
        let part = rest.iter().try_fold(value, |whole, &index| m.constant_part(whole, index));
        part.into_iter().for_each(|part| _ = m.replace(load, part));
    } else if let Some(rest) = path.strip_prefix(&read[..]) {
        let (pointer, ty) = (m.arg(load, 0), m.ty(load));
        let whole = m.before(load).load(pointer);
        let patched = m.before(load).with_lits(Op::CompositeInsert, ty, &[value, whole], rest);
        m.replace(load, patched);
    }
}
