//! The call graph.

use rustc_hash::FxHashMap;

use crate::grammar::Op;
use crate::ir::{Id, Module};

/// The functions that a function names, once for each time that it does.
fn named_functions(m: &Module, function: Id) -> Vec<Id> {
    let mut callees = Vec::new();
    m.for_each_inside(function, |inst| {
        if m.op(inst).effect().is_unknown() {
            callees.extend(m.args(inst).filter(|&arg| m.op(arg) == Op::Function));
        }
    });
    callees
}

/// All functions with their callees, each after those. `None` if there is recursion.
pub fn callees_first(m: &Module) -> Option<Vec<(Id, Vec<Id>)>> {
    let mut order = Vec::with_capacity(m.functions.len());
    let mut is_done = FxHashMap::default();
    let mut stack = vec![(Id::NONE, m.functions.to_vec(), 0)];
    while let Some((function, callees, next)) = stack.pop() {
        let Some(&callee) = callees.get(next) else {
            is_done.insert(function, true);
            order.extend(function.get().map(|function| (function, callees)));
            continue;
        };
        stack.push((function, callees, next + 1));
        match is_done.get(&callee) {
            Some(true) => {}
            Some(false) => return None,
            None => {
                is_done.insert(callee, false);
                stack.push((callee, named_functions(m, callee), 0));
            }
        }
    }
    Some(order)
}
