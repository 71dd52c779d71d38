//! Puts in the values that the caller gives for specialization constants and push constants. Runs before the passes.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{Decoration, StorageClass};

use crate::grammar::Op;
use crate::ir::{Id, Lanes, Lits, Module, Scalar};
use crate::rules::eval::{Value, encode, evaluate};
use crate::{Error, Options};

/// Needs only the module's globals.
pub fn set_constants(m: &mut Module, options: &Options, warnings: &mut Vec<String>) -> Result<(), Error> {
    let ids: FxHashSet<u32> =
        m.globals.iter().filter_map(|&global| m.decoration(global, None, Decoration::SpecId)).collect();
    let unknown = options.spec_defaults.iter().chain(&options.spec_constants).filter(|(id, _)| !ids.contains(id));
    warnings.extend(unknown.map(|(id, _)| format!("the module has no specialization constant {id}")));
    let defaults = options.spec_defaults.iter().map(|(id, text)| (*id, (text.as_str(), false)));
    let fixed = options.spec_constants.iter().map(|(id, text)| (*id, (text.as_str(), true)));
    let given: FxHashMap<u32, (&str, bool)> = defaults.chain(fixed).collect();
    for global in m.globals.clone() {
        match m.op(global) {
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                set(m, global, &given, options.freeze_spec_constants)?
            }
            Op::SpecConstantComposite if m.args(global).all(|part| m.is_constant(part)) => {
                m.set_op(global, Op::ConstantComposite)
            }
            Op::SpecConstantOp
                if m.decorations(global).iter().all(|found| found.kind() == Some(Decoration::RelaxedPrecision)) =>
            {
                // It keeps its id: types that differ only by naming it and an equal constant must stay apart.
                if let Some(constant) = fold(m, global) {
                    m.rewrite(global, m.op(constant), &m.arg_list(constant), &Lits::from_slice(m.lits(constant)));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn set_push_constants(m: &mut Module, options: &Options) -> Result<(), Error> {
    options.push_constants.iter().try_for_each(|(name, text)| assume_push(m, name, text))
}

/// `given` has the text of each new value, and whether it is final.
fn set(m: &mut Module, constant: Id, given: &FxHashMap<u32, (&str, bool)>, freezes: bool) -> Result<(), Error> {
    let (id, ty) = (m.decoration(constant, None, Decoration::SpecId), m.ty(constant));
    let given = id.and_then(|id| given.get_key_value(&id));
    let is_frozen = freezes || given.is_some_and(|(_, &(_, is_final))| is_final);
    let kinds = [
        (Op::SpecConstant, Op::Constant),
        (Op::SpecConstantTrue, Op::ConstantTrue),
        (Op::SpecConstantFalse, Op::ConstantFalse),
    ];
    let mut kind = kinds.into_iter().find(|&(special, _)| special == m.op(constant));
    if let Some((id, (text, _))) = given {
        let value =
            parse(m, ty, text).map_err(|problem| Error::Usage(format!("specialization constant {id}: {problem}")))?;
        kind = kinds.into_iter().find(|&(_, plain)| plain == m.op(value));
        m.copy_lits(constant, value);
    }
    m.set_op(constant, kind.map_or(m.op(constant), |(special, plain)| if is_frozen { plain } else { special }));
    if is_frozen {
        m.retain_decorations(constant, |decoration| decoration.kind() != Some(Decoration::SpecId));
    }
    Ok(())
}

fn fold(m: &mut Module, operation: Id) -> Option<Id> {
    let (op, ty, lits) = (Op::core(m.lits(operation)[0])?.0, m.ty(operation), Lits::from_slice(m.lits(operation)));
    if op == Op::CompositeExtract {
        return lits[1..].iter().try_fold(m.arg(operation, 0), |whole, &index| m.constant_part(whole, index));
    }
    let operands: SmallVec<[Value; 3]> = m.args(operation).map(|arg| Value::of(m, arg)).collect::<Option<_>>()?;
    let value = evaluate(op, m.shape(ty).filter(|_| !m.is_storage_only(ty))?, &operands, &lits[1..])?;
    Some(m.constant_lanes(ty, &value.lanes))
}

/// The constant of a scalar or vector type that a text spells.
fn parse(m: &mut Module, ty: Id, text: &str) -> Result<Id, String> {
    let shape = m
        .shape(ty)
        .filter(|_| !m.is_storage_only(ty))
        .ok_or("it is not a scalar or a vector that can be computed with")?;
    let lanes: Option<Lanes> =
        text.split(',').map(|lane| parse_lane(shape.scalar, &lane.trim().to_lowercase())).collect();
    let Some(lanes) = lanes.filter(|lanes| lanes.len() == shape.lanes) else {
        let kind = match shape.scalar {
            Scalar::Bool => "true or false".into(),
            Scalar::Int(width) => format!("a {width}-bit integer"),
            Scalar::Float(width) => format!("a {width}-bit float"),
        };
        let times = if shape.lanes > 1 { format!(" for each of {} lanes", shape.lanes) } else { String::new() };
        return Err(format!("\"{text}\" is not {kind}{times}"));
    };
    Ok(m.constant_lanes(ty, &lanes))
}

fn parse_lane(scalar: Scalar, text: &str) -> Option<u64> {
    match (scalar, text) {
        (Scalar::Bool, "true" | "1") => Some(1),
        (Scalar::Bool, "false" | "0") => Some(0),
        (Scalar::Bool, _) => None,
        (Scalar::Float(_), _) => encode(scalar, text.parse().ok()?),
        (Scalar::Int(_), _) => {
            let number: i128 =
                text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16)).ok()?;
            (-1 << (scalar.width() - 1)..=scalar.mask().into()).contains(&number).then_some(number as u64)
        }
    }
}

/// The named members of a struct and of the structs in it, with the indices that lead to each.
fn members(m: &Module, ty: Id, path: &Lits, found: &mut Vec<(String, Lits)>) {
    for (index, member) in (0..).zip(m.args(ty)).filter(|_| m.op(ty) == Op::TypeStruct && path.len() < 4) {
        let path: Lits = path.iter().copied().chain([index]).collect();
        found.extend(m.member_name(ty, index).map(|name| (name, path.clone())));
        if found.len() < 1 << 16 {
            members(m, member, &path, found);
        }
    }
}

fn assume_push(m: &mut Module, name: &str, text: &str) -> Result<(), Error> {
    let (mut names, mut is_found) = (Vec::new(), false);
    let is_block =
        |&global: &Id| m.op(global) == Op::Variable && m.class_of(global) == Some(StorageClass::PushConstant);
    for block in m.globals.iter().copied().filter(is_block).collect::<Vec<_>>() {
        let mut found = Vec::new();
        members(m, m.pointee(block), &Lits::new(), &mut found);
        if let Some((_, path)) = found.iter().find(|(known, _)| known == name) {
            let ty = m.part_type(m.pointee(block), path);
            let value =
                parse(m, ty, text).map_err(|problem| Error::Usage(format!("push constant \"{name}\": {problem}")))?;
            m.find(|inst| m.op(inst) == Op::Load && m.root(m.arg(inst, 0)) == block)
                .into_iter()
                .for_each(|load| substitute(m, load, path, value));
            is_found = true;
        }
        names.extend(found.into_iter().map(|(name, _)| name));
    }
    let names = if names.is_empty() { "none with a name".into() } else { names.join(", ") };
    is_found
        .then_some(())
        .ok_or_else(|| Error::Usage(format!("push constant \"{name}\" does not exist; the shader has {names}")))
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
