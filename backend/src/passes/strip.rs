//! Removes what the options ask to be left out. Runs after the passes, whose remarks need the lines.

use rustc_hash::FxHashSet;
use spirv::Decoration;

use crate::Options;
use crate::grammar::Op;
use crate::ir::{Id, Loc, Module, Name, decode_string};

pub fn strip(m: &mut Module, options: &Options) {
    if options.remove_unused_bindings {
        remove_unused_bindings(m);
    }
    if options.strip_debug || options.strip_nonsemantic {
        let is_dropped = |import: &Id| {
            let name = decode_string(m.lits(*import));
            name.starts_with(if options.strip_nonsemantic { "NonSemantic." } else { "NonSemantic.Shader.DebugInfo" })
        };
        let sets: Vec<Id> =
            m.globals.iter().copied().filter(|&id| m.op(id) == Op::ExtInstImport).filter(is_dropped).collect();
        remove_sets(m, &sets);
    }
    if options.strip_debug {
        m.member_names.clear();
        m.directives.retain(|found| {
            !matches!(found.op, Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed)
        });
        m.nodes_since(0).for_each(|id| (m[id].name, m[id].loc) = (Name::default(), Loc::default()));
    }
    if options.strip_reflect || options.strip_nonsemantic {
        let reflects = |kind| {
            matches!(kind, Some(Decoration::UserSemantic | Decoration::CounterBuffer | Decoration::UserTypeGOOGLE))
        };
        m.nodes_since(0).for_each(|id| m.retain_decorations(id, |decoration| !reflects(decoration.kind())));
        remove_extensions(m, &["SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type"]);
    }
    if options.strip_nonsemantic {
        remove_extensions(m, &["SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction"]);
    }
}

fn remove_extensions(m: &mut Module, names: &[&str]) {
    m.directives
        .retain(|found| found.op != Op::Extension || !names.contains(&decode_string(&m.words[found.lits]).as_str()));
}

/// Removes the instructions of these extended sets, which include the debug information's.
fn remove_sets(m: &mut Module, sets: &[Id]) {
    let belongs = |m: &Module, id| {
        matches!(m.op(id), Op::ExtInst | Op::ExtInstWithForwardRefsKHR) && sets.contains(&m.arg(id, 0))
    };
    m.find(|inst| belongs(m, inst)).into_iter().rev().for_each(|inst| _ = m.remove_with_operands(inst));
    m.globals = m.globals.iter().copied().filter(|&global| !belongs(m, global)).collect();
    m.forget_debug_descriptions();
}

fn remove_unused_bindings(m: &mut Module) {
    let mut unused: FxHashSet<Id> = m
        .globals
        .iter()
        .copied()
        .filter(|&id| m.decoration(id, None, Decoration::Binding).is_some() && !m.is_linked(id))
        .collect();
    let declarations = m.globals.iter().copied().filter(|&global| m.debug_op(global).is_none());
    for user in m.find(|_| true).into_iter().chain(declarations) {
        let decorations = m.decorations(user).iter().flat_map(|decoration| m.ids[decoration.ids].iter().copied());
        m.args(user).chain(decorations).for_each(|used| _ = unused.remove(&used));
    }
    m.remove_variables(&unused);
}
