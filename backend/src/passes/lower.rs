//! Leaves only the constructs and jumps that SPIR-V has. Always runs last.
//!
//! Each loop gets a continue target. Every other block becomes if/else or a switch with only a default. A jump that
//! leaves more constructs than SPIR-V allows breaks out of one at a time:
//!
//! ```text
//! loop { loop { jump outer } }    =>    loop { flag = loop { break(true) }; jump outer if flag }
//! ```

use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, Module, Ty, encode_string, reshape};

/// With `is_compact`, as much of each loop as possible shares the block of its continue target.
pub fn lower(m: &mut Module, is_compact: bool) {
    // Passes may have brought in its instructions. It is written only if it is used.
    if m.glsl.is_none() {
        m.glsl = m.intern(Op::ExtInstImport, Ty::NONE, &[], &encode_string("GLSL.std.450"));
    }
    if m.has_constructs() {
        let has_unreached = m.constructs().any(|construct| has_unreached(m, construct));
        for body in m.bodies() {
            if has_unreached {
                cut_unreached(m, body);
            }
            Lowerer { m, is_compact, open: Vec::new() }.region(body, 0);
        }
    }
    hide_negative_indices(m);
}

/// Whether [`cut_unreached`] has work at a construct.
fn has_unreached(m: &Module, construct: Id) -> bool {
    !m.is_reached(construct)
        || match m.op(construct) {
            Op::Switch => !m.regions(construct)[1..].iter().all(|&case| m.is_reached(case)),
            op => op == Op::Loop && m.back_edge(construct).is_none(),
        }
}

fn cut_unreached(m: &mut Module, region: Id) {
    let mut inst = m.first(region);
    while inst.is_some() {
        if m.op(inst).is_construct() {
            for index in 0..m.regions(inst).len() {
                cut_unreached(m, m.regions(inst)[index]);
            }
            if m.op(inst) == Op::Switch {
                let dispatch = m.body(inst);
                m.retain_regions(inst, |m, case| case == dispatch || m.is_reached(case));
            }
            if m.op(inst) == Op::Loop && m.back_edge(inst).is_none() {
                m.loop_to_block(inst);
            }
            if !m.is_reached(inst) {
                reshape::cut_after(m, inst);
            }
        }
        inst = m.next(inst);
    }
}

/// Folding can leave a negative index in code that never runs. Indices are read as signed either way, but only the
/// unsigned spelling is valid. A parameter with one value is written as that value, so one that may be such is copied.
fn hide_negative_indices(m: &mut Module) {
    let negative = |m: &Module, id| Some(m.scalar(m.ty(id))?.signed(m.int(id)?)).filter(|&number| number < 0);
    if !m.globals.iter().any(|&id| m.op(id) == Op::Constant && m.uses(id) > 0 && negative(m, id).is_some()) {
        return;
    }
    for chain in m.with_op(Op::AccessChain).chain(m.with_op(Op::InBoundsAccessChain)).collect::<Vec<_>>() {
        for place in 1..m.arg_count(chain) {
            let given = m.arg(chain, place);
            let starts = |label| m.op(label) == Op::Region && matches!(m.op(m.parent(label)), Op::Loop | Op::Function);
            let is_join = |value| m.op(value) == Op::Param && !starts(m.parent(value));
            let firsts =
                std::iter::successors(Some(given), |&value| is_join(value).then(|| m.sources(value).next())?);
            if let Some(index) = firsts.last().and_then(|first| negative(m, first)) {
                let ty = m.ty(given);
                let hidden = match is_join(given) {
                    true => m.before(chain).op(Op::CopyObject, ty, &[given]),
                    false => m.uint(index.max(i32::MIN.into()) as u32),
                };
                m.set_arg(chain, place, hidden);
            }
        }
    }
}

fn block_to_switch(m: &mut Module, block: Id) -> Id {
    let (selector, body) = (m.uint(0), m.body(block));
    m.set_args(block, &[selector]);
    m.set_op(block, Op::Switch);
    m.set_lits(block, &[0]);
    let case = m.add_region(block);
    m.move_rest(case, m.first(body));
    m.append_jump(body, case, &[]);
    block
}

/// Chooses where a loop's continue construct starts: after the block that `continue` leaves, if nothing after that
/// leaves the loop but its last jump.
fn mark_iteration(m: &mut Module, construct: Id, is_compact: bool) {
    let back = m.terminator(m.body(construct));
    let counted = m.counted_parts(construct).filter(|_| m[construct].flags.contains(Flags::COUNTED));
    let last = m.prev(back);
    let mut tail = match counted {
        Some((_, step)) => step,
        None if m.op(last).is_conditional_jump() && m.target(last) == construct => last,
        None => back,
    };
    while is_compact && m.prev(tail).is_some() && !m.effect(m.prev(tail)).is_control() && !m.is_convergent(m.prev(tail))
    {
        tail = m.prev(tail);
    }
    let earlier = std::iter::successors(m.prev(tail).get(), |&inst| m.prev(inst).get());
    let block = earlier.into_iter().find(|&inst| m.op(inst) == Op::Block);
    let stays =
        |&block: &Id| m.insts_from(m.next(block)).take_while(|&inst| inst != tail).all(|inst| !m.may_escape(inst));
    let block = block.filter(stays).unwrap_or_else(|| {
        let (block, body) = m.before(tail).block();
        m.append_jump(body, block, &[]);
        block
    });
    m.set_op(block, Op::Iteration);
}

struct Lowerer<'m> {
    m: &'m mut Module,
    is_compact: bool,
    /// The loops, iterations and switches around the walk, each with the jumps that must stop at its end.
    open: Vec<(Id, Vec<Id>)>,
}

impl Lowerer<'_> {
    fn region(&mut self, region: Id, depth: usize) {
        let mut inst = self.m.first(region);
        while inst.is_some() {
            match self.m.op(inst) {
                Op::Block => {
                    inst = reshape::unwrap_block(self.m, inst, depth).unwrap_or_else(|| block_to_switch(self.m, inst));
                    continue;
                }
                Op::If => self.m.arms(inst).into_iter().for_each(|arm| self.region(arm, depth + 1)),
                op @ (Op::Loop | Op::Switch | Op::Iteration) => {
                    if op == Op::Loop {
                        mark_iteration(self.m, inst, self.is_compact);
                    }
                    self.open.push((inst, Vec::new()));
                    self.m.region_list(inst).into_iter().for_each(|inner| self.region(inner, depth + 1));
                    let (_, stopped) = self.open.pop().unwrap_or_default();
                    relay(self.m, inst, stopped);
                }
                Op::Jump | Op::JumpIf | Op::JumpUnless => self.check(inst),
                _ => {}
            }
            inst = self.m.next(inst);
        }
    }

    fn check(&mut self, edge: Id) {
        let (m, target) = (&*self.m, self.m.target(edge));
        if matches!(m.op(target), Op::If | Op::Region) {
            return;
        }
        let stops = |outer: Id| m.op(outer) == Op::Loop || (m.op(outer) == Op::Switch && m.op(target) == Op::Switch);
        let mut between = self.open.iter_mut().rev().take_while(|(outer, _)| *outer != target);
        if let Some((_, stopped)) = between.find(|(outer, _)| stops(*outer)) {
            stopped.push(edge);
        }
    }
}

/// Sends `stopped` to the end of `construct`, and from there on to where they went.
fn relay(m: &mut Module, construct: Id, mut stopped: Vec<Id>) {
    stopped.sort_by_key(|&edge| m.target(edge));
    let groups: Vec<&[Id]> = stopped.chunk_by(|&a, &b| m.target(a) == m.target(b)).collect();
    for group in groups {
        let (target, others, next) = (m.target(group[0]), m.edge_list(construct), m.next(construct));
        let own = m.param_list(construct);
        let mut padding: Ids = own.into_iter().map(|result| m.undef(m.ty(result))).collect();
        let mut passed = Ids::new();
        for like in m.param_list(target) {
            passed.push(m.add_param_like(construct, like));
            let undefined = m.undef(m.ty(like));
            others.iter().for_each(|&other| m.push_arg(other, undefined));
        }
        let mut taken = None;
        if others.is_empty() {
            reshape::cut_with_jump(m, next, target, &passed);
        } else {
            let (no, ty) = (m.boolean(false), m.bool_type());
            let flag = m.add_param(construct, ty);
            others.iter().for_each(|&other| m.push_arg(other, no));
            m.before(next).jump_when(flag, true, target, &passed);
            taken = Some(m.boolean(true));
        }
        let own = padding.len();
        for &edge in group {
            padding.truncate(own);
            padding.extend(m.edge_args(edge).into_iter().chain(taken));
            m.redirect(edge, construct, &padding);
        }
    }
}
