//! Lets maximal reconvergence stand in for subgroup uniform control flow.
//!
//! The first promises all that the second does, and lavapipe has only the first. It also restricts the control flow
//! graph, so not every module can switch.

use std::borrow::Cow;
use std::collections::HashSet;

use spirv::{ExecutionMode, Op};
use spvhone_job::Requirement;
use spvhone_job::words::instructions;

use super::{Enabled, Physical};

const WEAK_MODE: u32 = ExecutionMode::SubgroupUniformControlFlowKHR as u32;
const STRONG_MODE: u32 = ExecutionMode::MaximallyReconvergesKHR as u32;
const WEAK_EXTENSION: &[u8; 40] = b"SPV_KHR_subgroup_uniform_control_flow\0\0\0";
const STRONG_EXTENSION: &[u8; 32] = b"SPV_KHR_maximal_reconvergence\0\0\0";

/// The module that the device is given in place of this one.
pub fn module_for<'a>(device: &Physical, words: &'a [u32]) -> Cow<'a, [u32]> {
    let has = |feature: &str| device.enable(&Requirement::Feature(feature.into()), &mut Enabled::default());
    let stands_in = instructions(words).any(|(op, operands)| op == Some(Op::Extension) && is_weak(operands))
        && !has("shaderSubgroupUniformControlFlow")
        && has("shaderMaximalReconvergence")
        && may_reconverge_maximally(words);
    if stands_in { strengthened(words).into() } else { words.into() }
}

fn is_weak(extension: &[u32]) -> bool {
    extension.iter().flat_map(|word| word.to_le_bytes()).eq(*WEAK_EXTENSION)
}

/// Branches may meet only at loop headers, merges and continue targets, and a conditional one needs two targets.
/// They may also meet at a switch's case; leaving that out errs on the safe side.
fn may_reconverge_maximally(words: &[u32]) -> bool {
    let (mut block, mut reached, mut joins, mut allowed) = (0, HashSet::new(), HashSet::new(), HashSet::new());
    for instruction in instructions(words) {
        let mut reach = |targets: &[u32]| joins.extend(targets.iter().copied().filter(|&id| !reached.insert(id)));
        match instruction {
            (Some(Op::Label), &[label]) => block = label,
            (Some(Op::SelectionMerge), &[merge, ..]) => allowed.extend([merge]),
            (Some(Op::LoopMerge), &[merge, continuing, ..]) => allowed.extend([block, merge, continuing]),
            (Some(Op::Branch), target) => reach(target),
            (Some(Op::BranchConditional), &[_, first, second, ..]) if first == second => return false,
            (Some(Op::BranchConditional), &[_, first, second, ..]) => reach(&[first, second]),
            _ => {}
        }
    }
    joins.is_subset(&allowed)
}

fn strengthened(words: &[u32]) -> Vec<u32> {
    let (mut result, mut strong_entry_points) = (words[..5].to_vec(), HashSet::new());
    let mut start = 5;
    for (op, operands) in instructions(words) {
        let whole = &words[start..=start + operands.len()];
        start += whole.len();
        match (op, operands) {
            (Some(Op::Extension), name) if is_weak(name) => {
                result.push((1 + STRONG_EXTENSION.len() as u32 / 4) << 16 | Op::Extension as u32);
                result.extend(STRONG_EXTENSION.as_chunks().0.iter().copied().map(u32::from_le_bytes));
            }
            // An entry point may have both modes, and must not end up with one twice.
            (Some(Op::ExecutionMode), &[entry, WEAK_MODE | STRONG_MODE]) => {
                if strong_entry_points.insert(entry) {
                    result.extend([whole[0], entry, STRONG_MODE]);
                }
            }
            _ => result.extend(whole),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn module(instructions: &[(Op, &[u32])]) -> Vec<u32> {
        let body = instructions.iter().flat_map(|&(op, operands)| {
            [(operands.len() as u32 + 1) << 16 | op as u32].into_iter().chain(operands.iter().copied())
        });
        [0; 5].into_iter().chain(body).collect()
    }

    #[test]
    fn arms_may_meet_only_at_their_merge() {
        let arms = |second, join| {
            may_reconverge_maximally(&module(&[
                (Op::Label, &[1]),
                (Op::SelectionMerge, &[5, 0]),
                (Op::BranchConditional, &[9, 2, second]),
                (Op::Label, &[2]),
                (Op::Branch, &[join]),
                (Op::Label, &[3]),
                (Op::Branch, &[join]),
                (Op::Label, &[4]),
                (Op::Branch, &[5]),
            ]))
        };
        assert_eq!([arms(3, 5), arms(3, 4), arms(2, 5)], [true, false, false]);
    }

    #[test]
    fn each_entry_point_gets_the_strong_mode_once() {
        let mode = Op::ExecutionMode;
        let before = module(&[(mode, &[1, WEAK_MODE]), (mode, &[1, STRONG_MODE]), (mode, &[2, WEAK_MODE])]);
        assert_eq!(strengthened(&before), module(&[(mode, &[1, STRONG_MODE]), (mode, &[2, STRONG_MODE])]));
    }
}
