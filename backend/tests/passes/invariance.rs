//! An Invariant output gets the same code whatever else its shader computes.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rstest::rstest;
use spirv::Op;

use crate::{case, optimized, root};

/// The value that is stored last, as a tree. A value that comes again, as a phi's does, is named by its first place.
fn last_stored(words: &[u32]) -> String {
    fn spell(id: u32, all: &HashMap<u32, &Instruction>, seen: &mut Vec<u32>) -> String {
        let inst = all[&id];
        if matches!(inst.class.opcode, Op::Label | Op::Variable) {
            return inst.class.opname.into();
        }
        if let Some(place) = seen.iter().position(|&other| other == id) {
            return format!("#{place}");
        }
        seen.push(id);
        let operand = |operand: &Operand| operand.id_ref_any().map_or(operand.to_string(), |id| spell(id, all, seen));
        format!("{}({})", inst.class.opname, inst.operands.iter().map(operand).collect::<Vec<_>>().join(", "))
    }
    let module: Module = rspirv::dr::load_words(words).unwrap();
    let all: HashMap<_, _> = module.all_inst_iter().filter_map(|inst| Some((inst.result_id?, inst))).collect();
    let store = module.all_inst_iter().filter(|inst| inst.class.opcode == Op::Store).last().unwrap();
    spell(store.operands[1].unwrap_id_ref(), &all, &mut Vec::new())
}

#[rstest]
fn both_builds_compute_the_position_alike(#[values("speed", "fast-math")] math: &str) {
    let mut cases = case::all(&root().join("faults"));
    cases.retain(|case| case.text.contains("SHADED"));
    assert_eq!(cases.len(), 6);
    for case in cases.into_iter().map(|case| case.with(math)) {
        let [plain, shaded] =
            [case.clone(), case.clone().with("define=SHADED")].map(|case| last_stored(&optimized(&case).words));
        assert_eq!(plain, shaded, "{}", case.path.display());
        assert!(plain.contains("FDiv"), "{plain}");
    }
}
