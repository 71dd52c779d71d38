//! The first and the last step for a module that is not valid until it is optimized. The passes do the work between.

use crate::Error;
use crate::analysis::{Flaw, flaw, flawed};
use crate::grammar::Op;
use crate::ir::{Id, Module};

/// Makes each interpolation of a local copy take its value, so that the copy can go.
pub fn begin(m: &mut Module) {
    for interpolation in m.find(|inst| m.op(inst).is_interpolation() && m.is_own(m.arg(inst, 0))) {
        let copy = m.arg(interpolation, 0);
        let value = m.before(interpolation).load(copy);
        m.set_arg(interpolation, 0, value);
    }
}

/// Fails if anything is left that Vulkan does not allow.
pub fn end(m: &Module) -> Result<(), Error> {
    let is_left = |&id: &Id| m.op(id) != Op::Variable || m.uses(id) > 0;
    let Some((id, (flaw, _))) = flawed(m).into_iter().filter(is_left).find_map(|id| Some((id, flaw(m, id)?))) else {
        return Ok(());
    };
    let name = m.name(id).map(|name| format!(" (\"{name}\")")).unwrap_or_default();
    let cause = match flaw {
        Flaw::Resource => format!(
            "a texture, sampler or buffer{name} is chosen at run time or never set; use each in the branch that \
             chooses it, or index one array of them"
        ),
        Flaw::Offset => "the offset of a sample or a fetch is not a constant; add it to the coordinate instead".into(),
        Flaw::Interpolant => "an attribute is evaluated that is not an unchanged input of the shader".into(),
    };
    let place = m.place(id).map(|(file, line)| format!(" at {file}:{line}")).unwrap_or_default();
    Err(Error::Unsupported(format!("it cannot be legalized for Vulkan{place}: {cause}")))
}
