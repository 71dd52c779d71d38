//! Puts the bodies of functions in place of their calls, within a budget, and removes functions that nothing calls.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::FunctionControl;

use crate::analysis::callees_first;
use crate::grammar::Op;
use crate::ir::{BulkCloner, DebugOp, Description, Edit, Flags, Id, Ids, Loc, MAX_NESTING, Module, Piece, reshape};
use crate::pass::{Context, Pass};

pub const INLINE: Pass = Pass::new("inline", inline);

/// Everything is inlined if that leaves at most this many times the instructions, or at most `ALWAYS_FITS`.
const GROWTH: usize = 10;
const ALWAYS_FITS: usize = 5000;
/// Otherwise, the small functions that fit this growth.
const LIMITED_GROWTH: usize = 3;
/// A callee is not inlined where its constructs would nest deeper than this.
const MAX_DEPTH: usize = 900;

struct Function {
    id: Id,
    callees: Vec<Id>,
    size: usize,
}

fn inline(m: &mut Module, cx: &mut Context) -> bool {
    let mut changed = m.remove_uncalled();
    if !m.has_calls() {
        return changed;
    }
    let graph = callees_first(m).unwrap_or_default().into_iter();
    let size = |id| m.size_within(id, usize::MAX).unwrap_or_default();
    let functions: Vec<Function> = graph.map(|(id, callees)| Function { id, callees, size: size(id) }).collect();
    let pinned = pass_on_memory_marks(m, &functions);
    let (chosen, mut cloner) = (choose(m, &functions, &pinned, cx), BulkCloner::new());
    // How many more times each chosen function is to be put somewhere. The last time, it can be moved.
    let mut pending: FxHashMap<Id, usize> = FxHashMap::default();
    for function in functions.iter().rev() {
        let instances = if chosen.contains(&function.id) { pending.get(&function.id).copied().unwrap_or(0) } else { 1 };
        function.callees.iter().for_each(|&callee| *pending.entry(callee).or_default() += instances);
    }
    for function in functions.iter().rev().filter(|function| !chosen.contains(&function.id)) {
        let mut calls = m.find_inside(function.id, |inst| m.op(inst) == Op::FunctionCall);
        while let Some(call) = calls.pop() {
            let callee = m.arg(call, 0);
            if chosen.contains(&callee) && m.ancestors(call).nth(MAX_DEPTH).is_none() {
                let left = pending.entry(callee).or_default();
                *left -= 1;
                let source = if *left == 0 { callee } else { copy_function(m, &mut cloner, callee) };
                move_into_call(m, source, call, &mut calls);
                changed = true;
            }
        }
    }
    // A function that was moved is empty, and the calls in one that was only copied are still there.
    changed | m.remove_uncalled()
}

/// What a parameter says of its memory would go with the parameter, so the declaration of each argument says it too.
/// Returns the functions for which that cannot be done.
fn pass_on_memory_marks(m: &mut Module, functions: &[Function]) -> FxHashSet<Id> {
    let (marks, mut pinned) = (Flags::SHARED | Flags::ALIASED, FxHashSet::default());
    for function in functions.iter().take(if m.decorated.intersects(marks) { usize::MAX } else { 0 }) {
        for call in m.find_inside(function.id, |inst| m.op(inst) == Op::FunctionCall) {
            let callee = m.arg(call, 0);
            for (place, param) in (1..).zip(m.param_list(m.body(callee))) {
                if m.has(param, marks) && !m.mark_memory_like(m.root(m.arg(call, place)), param) {
                    pinned.insert(callee);
                }
            }
        }
    }
    pinned
}

/// The functions to inline at all their calls.
fn choose(m: &Module, functions: &[Function], pinned: &FxHashSet<Id>, cx: &mut Context) -> FxHashSet<Id> {
    let hint = |function: Id, hint: FunctionControl| m.lits(function)[0] & hint.bits() != 0;
    let is_legalizing = cx.is_legalizing;
    let mut can_inline: FxHashSet<Id> = m.functions.iter().copied().filter(|&function| m.uses(function) > 0).collect();
    m.entry_points().chain(pinned.iter().copied()).for_each(|kept| _ = can_inline.remove(&kept));
    can_inline.retain(|&function| {
        let returns = || m.find_inside(function, |inst| m.op(inst) == Op::ReturnValue).len();
        let can_return = m.can_merge(m.ty(function)) || is_legalizing || returns() <= 1;
        can_return && !m.is_linked(function) && (is_legalizing || !hint(function, FunctionControl::DONT_INLINE))
    });
    // Functions that an instruction names without calling them stay.
    let mut calls = FxHashMap::<Id, u32>::default();
    m.with_op(Op::FunctionCall).for_each(|call| *calls.entry(m.arg(call, 0)).or_default() += 1);
    can_inline.retain(|function| calls.get(function) == Some(&m.uses(*function)));
    let plan = |largest: usize, hinted: usize| {
        let (mut sizes, mut total) = (FxHashMap::<Id, usize>::default(), 0usize);
        for function in functions {
            let size = function
                .callees
                .iter()
                .filter_map(|callee| sizes.get(callee))
                .fold(function.size, |a, &b| a.saturating_add(b));
            let limit = if hint(function.id, FunctionControl::INLINE) { hinted } else { largest };
            if can_inline.contains(&function.id) && (size <= limit || m.uses(function.id) == 1) {
                sizes.insert(function.id, size);
            } else {
                total = total.saturating_add(size);
            }
        }
        (sizes, total)
    };
    let input: usize = functions.iter().map(|function| function.size).sum();
    let (largest, budget) = (cx.target.inline_size as usize, (GROWTH * input).max(ALWAYS_FITS));
    let largest = if is_legalizing || m.has_invariant { usize::MAX } else { largest };
    let budget = if is_legalizing { 100 * budget } else { budget };
    let limited = [4096, 1024, 256, 64, 16].map(|size| (size.min(largest), 4096, LIMITED_GROWTH * input));
    let tries = [(largest, usize::MAX, budget)].into_iter().chain(limited);
    let fitting = tries
        .map(|(largest, hinted, budget)| (plan(largest, hinted), budget))
        .find(|((_, total), budget)| total <= budget);
    let chosen: FxHashSet<Id> = fitting.map_or_else(|| plan(0, 0), |(plan, _)| plan).0.into_keys().collect();
    for function in
        functions.iter().filter(|function| can_inline.contains(&function.id) && !chosen.contains(&function.id))
    {
        let name = m.name(function.id).unwrap_or_default();
        let hinted = if hint(function.id, FunctionControl::INLINE) { ", despite its Inline hint" } else { "" };
        let name = name.split('(').next().unwrap_or_default();
        cx.missed(
            m,
            function.id,
            format_args!("function {name} not inlined{hinted}: the module would grow past its budget"),
        );
    }
    chosen
}

fn copy_function(m: &mut Module, cloner: &mut BulkCloner, function: Id) -> Id {
    let copy = m.create(Op::Function, m.ty(function), &[], &[]);
    let body = m.add_region(copy);
    cloner.copy_params(m, body, m.body(function));
    cloner.copy_region(m, body, m.body(function));
    copy
}

/// Moves a function's body to one of its calls, and adds the calls in it to `calls`.
fn move_into_call(m: &mut Module, function: Id, call: Id, calls: &mut Vec<Id>) {
    let (block, body) = m.before(call).block();
    let arguments: Ids = m.args(call).skip(1).collect();
    if m.describes_variables() {
        declare_arguments(m, function, call);
    }
    m.bind_params(m.body(function), &arguments);
    m.move_rest(body, m.first(m.body(function)));
    if m.op(m.ty(call)) != Op::TypeVoid {
        let result = m.add_param(block, m.ty(call));
        m.inherit(result, call, Edit::Copy);
        m.replace_uses(call, result);
    }
    let may_change = |op| matches!(op, Op::FunctionCall | Op::Return | Op::ReturnValue | Op::Variable);
    for inst in m.find_inside(block, |inst| m.debug.set.is_some() || may_change(m.op(inst))) {
        if m.debug.set.is_some() && m[inst].loc != Loc::default() {
            m[inst].loc = inlined_location(m, m[inst].loc, m[call].loc);
        }
        match m.op(inst) {
            Op::FunctionCall => calls.push(inst),
            Op::Return | Op::ReturnValue => _ = reshape::cut_with_jump(m, inst, block, &m.arg_list(inst)),
            // The call may be in a loop, and each call starts afresh.
            Op::Variable if m.arg(inst, 0).is_some() && !m[inst].flags.contains(Flags::NON_WRITABLE) => {
                let (initializer, next) = (m.arg(inst, 0), m.next(inst));
                m.before(next).store(inst, initializer);
                m.set_args(inst, &[]);
            }
            _ => {}
        }
    }
    m.remove(call);
    if m.is_reached(block) {
        reshape::unwrap_block(m, block, m.ancestors(block).count());
    }
}

/// What lay behind a parameter lies in the variable that is passed.
fn declare_arguments(m: &mut Module, function: Id, call: Id) {
    for (param, argument) in m.param_list(m.body(function)).into_iter().zip(m.arg_list(call).into_iter().skip(1)) {
        let is_local = m.op(argument) == Op::Variable && !m.is_global(argument) || m.is_function_param(argument);
        for piece in m.declared_in(param).filter(|_| is_local).collect::<Vec<_>>() {
            let piece = inlined_piece(m, piece, m[call].loc);
            m.declare_in(argument, piece);
        }
    }
}

/// The location of a callee's instruction once it is inlined at `call`.
fn inlined_location(m: &mut Module, loc: Loc, call: Loc) -> Loc {
    let loc = m.map_bindings(loc, |m, piece, value| (inlined_piece(m, piece, call), value));
    let mut location = m.location(loc);
    location.scope = location.scope.map(|[scope, inlined]| [scope, inlined_at(m, inlined, call)]);
    let values = [m.location(call).values, location.values].map(|values| m.bindings(values)).concat();
    location.values = m.intern_bindings(&values);
    m.intern_location(location)
}

fn inlined_piece(m: &mut Module, piece: Piece, call: Loc) -> Piece {
    let inlined = inlined_at(m, m.description(piece).inlined, call);
    m.intern_piece(Description { inlined, ..m.description(piece).clone() })
}

/// A chain of calls, with one more at its outer end.
fn inlined_at(m: &mut Module, inlined: Id, call: Loc) -> Id {
    let site = m.location(call);
    let Some([outer, outer_inlined]) = site.scope else { return inlined };
    let line = site.debug_line.map_or_else(|| m.uint(site.line.map_or(0, |line| line.1)), |line| line[1]);
    let at = m.intern_debug(DebugOp::DebugInlinedAt, &[line, outer, outer_inlined]);
    let earlier: Ids = std::iter::successors(inlined.get(), |&link| m.arg(link, 3).get()).take(MAX_NESTING).collect();
    earlier
        .into_iter()
        .rfold(at, |at, link| m.intern_debug(DebugOp::DebugInlinedAt, &[m.arg(link, 1), m.arg(link, 2), at]))
}
