//! A loop that only computes does several iterations with no branch, and keeps the results of the first exit taken.
//!
//! ```text
//! loop { a; break(x) if c }    =>    loop { a; a'; a''; break(c ? x : x') if c || c'; break(x'') if c'' }
//! ```
//!
//! The iterations past that exit are harmless, and nothing depends on them. The last exit stays apart so that each
//! result is a phi: lavapipe 22.3 goes on computing any other value for lanes that have left.

use crate::grammar::Op;
use crate::ir::{Cloner, Id, Ids, Module, reshape};

pub fn unroll(m: &mut Module, construct: Id, factor: u32) -> bool {
    let body = m.body(construct);
    let back = m.terminator(body);
    let insts: Vec<Id> = m.insts(body).take_while(|&inst| inst != back).collect();
    let is_exit = |m: &Module, inst: Id| m.op(inst).is_conditional_jump() && m.target(inst) == construct;
    let only_computes = insts.iter().all(|&inst| is_exit(m, inst) || m.effect(inst).is_speculatable());
    if !only_computes || !m.is_reached(construct) || !m.can_select_params(construct) {
        return false;
    }
    let (main, region) = super::loop_like(m, construct);
    let (params, mut values) = (m.param_list(body), m.param_list(region));
    let end = m.append_jump(region, region, &[]);
    m[end].loc = m[construct].loc;
    let (mut cloner, mut outcome, never) = (Cloner::default(), Ids::new(), m.boolean(false));
    let (mut goes_on, results) = (m.boolean(true), m.param_list(construct));
    let (last_exit, mut kept) = (insts.iter().rfind(|&&inst| is_exit(m, inst)).copied(), None);
    for copies in 1..=factor {
        cloner.map_all(&params, &values);
        for &inst in &insts {
            if !is_exit(m, inst) {
                let copy = cloner.copy_before(m, end, inst);
                m.note_move(copy);
                continue;
            }
            let (condition, passed) = (cloner.get(m.arg(inst, 0)), cloner.get_all(&m.edge_args(inst)));
            let (when, mut build) = (m.op(inst) == Op::JumpIf, m.before(end));
            if copies == factor && Some(inst) == last_exit {
                kept = Some((condition, when, passed));
                continue;
            }
            let earlier = if outcome.is_empty() { &passed } else { &outcome };
            let choices = results.iter().zip(passed.iter().zip(earlier));
            outcome =
                choices.map(|(&result, (&now, &earlier))| build.select_for(result, goes_on, now, earlier)).collect();
            let stays = if when { build.not(condition) } else { condition };
            goes_on = build.select(goes_on, stays, never);
        }
        values = cloner.get_all(&m.edge_args(back));
    }
    m.set_args(end, &values);
    reshape::take_over_results(m, main, construct);
    m.before(end).jump_when(goes_on, false, main, &outcome);
    kept.into_iter().for_each(|(condition, when, passed)| _ = m.before(end).jump_when(condition, when, main, &passed));
    m.remove(construct);
    true
}
