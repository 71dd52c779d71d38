//! Whether what a program stores can differ between its invocations at all.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Action, Exit, Program};
use crate::registers::Slot;

/// A slot that stands for all that differs from the start.
const SOURCE: Slot = Slot::MAX;

/// Follows data and not control: a constant that only some invocations store is still a constant.
pub fn outputs_may_vary(program: &Program) -> bool {
    let mut flows = FxHashMap::<Slot, Vec<Slot>>::default();
    let mut flow = |to: Slot, from: Slot| flows.entry(from).or_default().push(to);
    program.inputs.iter().for_each(|wire| flow(wire.slot, SOURCE));
    let mut moves = Vec::new();
    for block in &program.blocks {
        for step in &block.steps {
            match &step.action {
                Action::Scalar(scalar) => scalar.args.iter().for_each(|&from| flow(scalar.to, from)),
                Action::Copy(own) | Action::Read(own) => moves.push(own),
                Action::Call(arguments, _, results) => moves.extend([arguments, results]),
                Action::Chain(chain) => {
                    chain.terms.iter().map(|term| term.index).chain([chain.base]).for_each(|from| flow(chain.to, from))
                }
                Action::Load(access) => access.parts.iter().for_each(|part| flow(part.0, access.pointer)),
                Action::LoadOwn(_, slots) => slots.iter().for_each(|&to| flow(to, SOURCE)),
                // It may land in any variable.
                Action::StoreOwn(..) => return true,
                Action::Atomic(atomic) => flow(atomic.access.parts[0].0, SOURCE),
                Action::Image(image) => image.coordinates.iter().for_each(|from| {
                    image.values.iter().filter(|_| !image.is_write()).for_each(|&to| flow(to, from.0))
                }),
                &Action::Gather { to, from, .. } | &Action::Derivative { to, from, .. } => flow(to, from),
                Action::Fold(fold) => flow(fold.to, SOURCE),
                _ => {}
            }
        }
        match &block.exit {
            Exit::Jump(edge) => moves.push(&edge.moves),
            Exit::Choose(_, _, edges) => moves.extend(edges.iter().map(|edge| &edge.moves)),
            Exit::Return(own) => moves.push(own),
            Exit::Kill | Exit::Unreachable => {}
        }
    }
    moves.into_iter().flatten().for_each(|&(to, from)| flow(to, from));
    let (mut varying, mut stack) = (FxHashSet::default(), vec![SOURCE]);
    while let Some(slot) = stack.pop() {
        stack.extend(flows.get(&slot).into_iter().flatten().filter(|&&to| varying.insert(to)));
    }
    program.shared_size > 0 || program.stored.iter().any(|slot| varying.contains(slot))
}
