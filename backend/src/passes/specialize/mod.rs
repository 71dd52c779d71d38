//! Puts in what the caller fixes: the entry point, specialization constants and push constants. Runs before the passes.

mod dispatch;
mod entry;
mod fold;
mod given;
mod push;
mod push_bytes;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Decoration;

use crate::grammar::Op;
use crate::ir::{Id, Module};
use crate::{Error, Options};
pub use dispatch::set_dispatch;
pub use entry::keep_entry_point;
pub use fold::Folder;
use given::Given;
pub use push::set_push_constants;
pub use push_bytes::set_push_bytes;

/// Needs only the module's globals.
pub fn set_constants(m: &mut Module, options: &Options, warnings: &mut Vec<String>) -> Result<(), Error> {
    let ids: FxHashSet<u32> =
        m.globals.iter().filter_map(|&global| m.decoration(global, None, Decoration::SpecId)).collect();
    let defaults = options.spec_defaults.iter().map(|(id, text)| (*id, (Given::Text(text), false)));
    let texts = options.spec_constants.iter().map(|(id, text)| (*id, (Given::Text(text), true)));
    let unknown = defaults.clone().chain(texts.clone()).filter(|(id, _)| !ids.contains(id));
    warnings.extend(unknown.map(|(id, _)| format!("the module has no specialization constant {id}")));
    let bytes = options.spec_bytes.iter().map(|(id, bytes)| (*id, (Given::Bytes(bytes), true)));
    let given: FxHashMap<u32, (Given, bool)> = defaults.chain(texts).chain(bytes).collect();
    let mut folder = Folder::default();
    for global in m.globals.clone() {
        match m.op(global) {
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                set(m, global, &given, options.freeze_spec_constants)?
            }
            _ => folder.fold(m, global),
        }
    }
    Ok(())
}

/// `given` has each new value, and whether it is final.
fn set(m: &mut Module, constant: Id, given: &FxHashMap<u32, (Given, bool)>, freezes: bool) -> Result<(), Error> {
    let (id, ty) = (m.decoration(constant, None, Decoration::SpecId), m.ty(constant));
    let given = id.and_then(|id| given.get_key_value(&id));
    let is_frozen = freezes || given.is_some_and(|(_, &(_, is_final))| is_final);
    let kinds = [
        (Op::SpecConstant, Op::Constant),
        (Op::SpecConstantTrue, Op::ConstantTrue),
        (Op::SpecConstantFalse, Op::ConstantFalse),
    ];
    let mut kind = kinds.into_iter().find(|&(special, _)| special == m.op(constant));
    if let Some((id, (value, _))) = given {
        let value = value
            .constant(m, ty)
            .map_err(|problem| Error::Usage(format!("specialization constant {id}: {problem}")))?;
        kind = kinds.into_iter().find(|&(_, plain)| plain == m.op(value));
        m.copy_lits(constant, value);
    }
    m.set_op(constant, kind.map_or(m.op(constant), |(special, plain)| if is_frozen { plain } else { special }));
    if is_frozen {
        m.retain_decorations(constant, |decoration| decoration.kind() != Some(Decoration::SpecId));
    }
    Ok(())
}
