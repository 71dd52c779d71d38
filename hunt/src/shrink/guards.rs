//! What edits leave alone, to stay clear of the likely ways into undefined behaviour, where a difference proves nothing.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Instruction, Operand};
use spirv::{Op, StorageClass};

use super::module::{Id, Module, id_at, ids};

/// The pointer of the first store to each Workgroup variable that is also loaded. These can have no initializer.
pub fn shared_initializations(module: &Module) -> HashSet<Id> {
    let definitions = module.definitions();
    let variable = |access: &Instruction| {
        let mut pointer = *definitions.get(&id_at(access, 0))?;
        while pointer.class.opname.ends_with("AccessChain") {
            pointer = definitions.get(&id_at(pointer, 0))?;
        }
        pointer.result_id.filter(|_| pointer.operands.first() == Some(&Operand::StorageClass(StorageClass::Workgroup)))
    };
    // The entry point mostly comes last.
    let accesses = |op| module.functions.iter().rev().flat_map(|f| f.code()).filter(move |i| i.class.opcode == op);
    let loaded: HashSet<_> = accesses(Op::Load).filter_map(variable).collect();
    let mut first = HashMap::new();
    for store in accesses(Op::Store) {
        if let Some(variable) = variable(store).filter(|variable| loaded.contains(variable)) {
            first.entry(variable).or_insert(id_at(store, 0));
        }
    }
    first.into_values().collect()
}

/// The phis, variables, loads and steps of counters: what is compared, and advanced by a constant.
pub fn counters(module: &Module) -> HashSet<Id> {
    let definitions = module.definitions();
    let op = |id: Id| definitions.get(&id).map_or(Op::Nop, |definition| definition.class.opcode);
    let source = |id: Id| if op(id) == Op::Load { id_at(definitions[&id], 0) } else { id };
    let is_comparison =
        |i: &&Instruction| (Op::IEqual as u32..=Op::SLessThanEqual as u32).contains(&(i.class.opcode as u32));
    let compared: HashSet<_> = module.code().filter(is_comparison).flat_map(ids).map(source).collect();
    let mut found = HashSet::new();
    for user in module.code().filter(|user| matches!(user.class.opcode, Op::Store | Op::Phi)) {
        for step in ids(user).filter_map(|id| definitions.get(&id)).filter(|step| op(id_at(step, 1)) == Op::Constant) {
            let (counter, next) = (source(id_at(step, 0)), step.result_id.unwrap_or(0));
            let home = user.result_id.unwrap_or(id_at(user, 0));
            let returns = if user.class.opcode == Op::Phi { op(counter) == Op::Phi } else { home == counter };
            if returns && [counter, next, home].iter().any(|id| compared.contains(id)) {
                found.extend([counter, next, home]);
            }
        }
    }
    // A load after the last step reads only what the loop has left, unless it is tested.
    let tested: HashSet<_> = module.code().filter(is_comparison).flat_map(ids).collect();
    let (mut stepped, mut loads) = (HashSet::new(), Vec::new());
    for access in Vec::from_iter(module.code()).into_iter().rev() {
        match (access.class.opcode, access.result_id) {
            (Op::Store, _) => _ = stepped.insert(id_at(access, 0)),
            (Op::Load, Some(id)) if found.contains(&id_at(access, 0)) => {
                loads.extend((stepped.contains(&id_at(access, 0)) || tested.contains(&id)).then_some(id));
            }
            _ => {}
        }
    }
    found.extend(loads);
    found
}

/// The arithmetic from a built-in input to the index of a store, which keeps invocations from racing.
pub fn own_places(module: &Module) -> HashSet<Id> {
    let alone = [Operand::LiteralBit32(1), Operand::LiteralBit32(1), Operand::LiteralBit32(1)];
    if module.globals.iter().any(|mode| mode.class.opcode == Op::ExecutionMode && mode.operands.ends_with(&alone)) {
        return HashSet::new();
    }
    let definitions = module.definitions();
    let is_input = |global: &&Instruction| global.operands.first() == Some(&Operand::StorageClass(StorageClass::Input));
    let mut varying: HashSet<_> = module.globals.iter().filter(is_input).filter_map(|input| input.result_id).collect();
    for value in module.code() {
        use Op::*;
        let passes_on = matches!(
            value.class.opcode,
            Load | AccessChain | InBoundsAccessChain | CompositeExtract | IAdd | IMul | BitwiseAnd | Bitcast
        );
        // Of a load only the built-in itself, not what a varying pointer holds.
        let is_data = value.class.opcode == Load
            && definitions
                .get(&id_at(value, 0))
                .is_some_and(|chain| chain.class.opcode != Variable && !varying.contains(&id_at(chain, 0)));
        if passes_on && !is_data && ids(value).any(|id| varying.contains(&id)) {
            varying.extend(value.result_id);
        }
    }
    let writes =
        module.code().filter(|write| write.class.opcode == Op::Store || write.class.opname.starts_with("Atomic"));
    let (mut pending, mut found): (Vec<_>, _) = (writes.map(|write| id_at(write, 0)).collect(), HashSet::new());
    while let Some(id) = pending.pop() {
        if varying.contains(&id) && found.insert(id) {
            pending.extend(ids(definitions[&id]));
        }
    }
    found
}

/// The values that keep a divisor, and unless `divisors_only` an index or a shift, within what is defined.
pub fn bounded(module: &Module, divisors_only: bool) -> HashSet<Id> {
    use Op::*;
    let definitions = module.definitions();
    let mut pending = Vec::new();
    for user in module.code() {
        let first = match user.class.opcode {
            UDiv | SDiv | UMod | SRem | SMod => 1,
            _ if divisors_only => continue,
            AccessChain | InBoundsAccessChain | VectorExtractDynamic | BitFieldUExtract | BitFieldSExtract => 1,
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => 1,
            VectorInsertDynamic | BitFieldInsert => 2,
            _ => continue,
        };
        pending.extend(ids(user).skip(first));
    }
    let mut found = HashSet::new();
    while let Some(id) = pending.pop() {
        let passes_on =
            |value: &&&Instruction| matches!(value.class.opcode, IAdd | ISub | IMul | Bitcast | BitwiseOr | Select);
        if found.insert(id) {
            pending.extend(definitions.get(&id).filter(passes_on).into_iter().flat_map(|value| ids(value)));
        }
    }
    found
}
