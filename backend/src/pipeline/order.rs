//! The order of the passes at each level.

use super::runner::Step::{self, All, Repeat, Run, Then, When};
use crate::Level;
use crate::passes::*;

/// `-O` and `-Os`. The latter differs in its thresholds, and in the last step.
pub const OPTIMIZE: &[Step] = &[
    // Fixed constants switch features off, and those need not be inlined.
    When(|_, cx| cx.options.sets_constants(), &[Run(SIMPLIFY)]),
    OPEN_UP,
    // Undo what front ends do to loops, and unroll them.
    When(
        |m, _| m.has_loops(),
        &[
            Then(&[Run(RECOVER_LOOPS), Run(REMOVE_CONTINUES)], &[Run(SIMPLIFY)]),
            Then(&[Run(UNBOUND)], CLEAN),
            Then(&[Run(REDUCE_TREES)], CLEAN),
            UNROLL_NESTS,
        ],
    ),
    Then(&[Run(SELECT_ARRAYS)], &[All(MAKE_VALUES), SWEEP]),
    Then(&[Run(OWN_SLOTS)], &[All(MAKE_VALUES), SWEEP]),
    Run(MEMORY),
    Then(&[Run(RANGES)], &[Run(SIMPLIFY)]),
    Then(&[Run(DOT_PRODUCTS)], CLEAN),
    Then(&[Run(HOIST)], MAKE_VALUES),
    Run(DIVIDE),
    Run(FLATTEN),
    SWEEP,
    MOVE_CODE,
    Then(&[Run(UNSWITCH)], &[Run(SIMPLIFY)]),
    Then(&[Run(PARTIAL_UNROLL)], &[Run(SIMPLIFY), UNROLL_NESTS, SWEEP, Run(MEMORY), MOVE_CODE]),
    Run(COARSEN),
    Run(PAD_TILES),
    Then(&[Run(EXCHANGE)], &[All(MAKE_VALUES), SWEEP]),
    Run(BARRIERS),
    Run(COMBINE_ATOMICS),
    Run(MERGE_LOADS),
    Then(&[Run(NUMBER_LANES)], &[SWEEP]),
    Run(SHARE_LOADS),
    When(|_, cx| cx.target.unit_bits > 0, &[SWEEP, Then(&[Run(WIDEN)], &[Run(SIMPLIFY), Run(MEMORY)])]),
    SWEEP,
    When(|_, cx| cx.options.level == Level::Size, &[Run(TRIM_BLOCKS)]),
    // Give loops the form that the target's drivers do best with.
    When(
        |m, cx| cx.options.level != Level::Size && m.has_loops(),
        &[
            Run(REDUCE_STRENGTH),
            Run(ROTATE),
            SWEEP,
            Run(RECOVER_LOOPS),
            When(|_, cx| cx.target.seal_exits > 0, &[Run(SEAL_EXITS)]),
            Run(PIN_LOOPS),
        ],
    ),
];

pub const LEGALIZE: &[Step] = &[OPEN_UP, UNROLL_NESTS, SWEEP];

/// Takes away the calls and the variables that hide values.
const OPEN_UP: Step = All(&[Run(INLINE), Run(LOCALIZE), All(MAKE_VALUES), All(CLEAN), SETTLE, DROP_COPIES]);

const MAKE_VALUES: &[Step] =
    &[When(|m, _| m.local_variables().next().is_some(), &[Run(TABLES), Run(SPLIT), Run(PROMOTE)])];

/// Promotes the variables whose indices or branches cleaning has made constant.
const SETTLE: Step = Repeat(|_| 3, &Then(MAKE_VALUES, CLEAN));

const DROP_COPIES: Step = Then(&[Run(READ_IN_PLACE)], &[All(CLEAN), SETTLE]);

/// Unrolling one level of a nest makes the next level's count known. This many levels are followed.
const UNROLL_NESTS: Step =
    Repeat(|cx| if cx.is_legalizing { 16 } else { 4 }, &Then(&[Run(UNROLL)], &[Run(SIMPLIFY), SETTLE, DROP_COPIES]));

/// Without a construct there is nowhere to move to.
const MOVE_CODE: Step = When(|m, _| m.has_constructs(), &[Run(GCM)]);

// These two passes take a quarter of the time, so they stand only where the next passes gain by them.
const CLEAN: &[Step] = &[Run(SIMPLIFY), Run(DCE)];
const SWEEP: Step = All(&[All(CLEAN), Run(SIMPLIFY)]);
