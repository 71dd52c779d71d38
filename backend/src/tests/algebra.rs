//! Each rule, with the near misses that it must leave alone.

use super::machine::{Machine, Val};
use super::oracle::{float_bits, float_value};
use super::program::Program;
use super::{assert_rewrites, rows};
use crate::Options;
use crate::grammar::Op;

use crate::passes::{RANGES, SIMPLIFY};

const INTEGERS: &[&str] = &["u8", "i8", "i16", "u32", "i64", "u8x2"];

#[test]
fn integer_identities() {
    let table = "
        (SNegate|Not (@ x)) => x
        (SAbs (SAbs x)) => (SAbs x)
        (ISub|BitwiseXor x x) => 0
        (BitwiseAnd|BitwiseOr|UMin|UMax|SMin|SMax x x) => x
        (ISub 0 x) => (SNegate x)
        (ShiftLeftLogical|ShiftRightLogical 0 x) => 0
        (IAdd|ISub|BitwiseOr|BitwiseXor|UMax|ShiftLeftLogical|ShiftRightLogical|ShiftRightArithmetic x 0) => x
        (IMul|UDiv|SDiv x 1) => x
        (IMul|BitwiseAnd|UMin x 0) => 0
        (UMod|SRem|SMod x 1) => 0
        (BitwiseAnd|UMin x -1) => x
        (BitwiseOr|UMax x -1) => -1
        (IMul x -1) => (SNegate x)
        (UDiv x 8) => (ShiftRightLogical x 3)
        (UMod x min) => (BitwiseAnd x max)
        (ShiftLeftLogical|ShiftRightLogical (@ x 3) 4) => (@ x 7)
        (IAdd|IMul|BitwiseAnd|BitwiseOr|BitwiseXor|UMin|UMax|SMin|SMax|IEqual|INotEqual 5 x) => (@ x 5)
        (IAdd (IAdd x 100) 100) => (IAdd x 200)
        (ISub (ISub x 3) 5) => (ISub x 8)
        (ISub (IAdd x 3) 5) => (IAdd x -2)
        (IAdd (ISub x 3) 5) => (ISub x -2)
        (IMul (IMul x 3) -5) => (IMul x -15)
        (BitwiseAnd (BitwiseAnd x 6) 3) => (BitwiseAnd x 2)
        (BitwiseOr (BitwiseOr x 6) 3) => (BitwiseOr x 7)
        (BitwiseXor (BitwiseXor x 6) 3) => (BitwiseXor x 5)
        (UMin|SMax (@ x -2) 3) => (@ x 3)
        (UMax|SMin (@ x 3) -2) => (@ x -2)
        (Bitcast x) => x
        (Bitcast:t (Bitcast:s x)) => x
        (IAdd n 0) => n
        (IAdd:t n 0) => (Bitcast:t n)
        (SDiv|SRem|SMod x 8)
        (UDiv|UMod|SDiv|SMin|SMax x 0)
        (ISub (ISub 3 x) 5)";
    assert_rewrites(SIMPLIFY.run, INTEGERS, table);
}

#[test]
fn sums_of_two_inputs() {
    let table = "
        (ISub (IAdd x y) y) => x
        (ISub (IAdd x y) x) => y
        (IAdd (ISub x y) y) => x
        (IAdd y (ISub x y)) => x
        (IAdd (ISub x y) x)";
    assert_rewrites(SIMPLIFY.run, INTEGERS, table);
}

#[test]
fn conversions_and_wide_shifts() {
    let table = "
        (UConvert:t (UConvert:u32|SConvert:u32 x)) => x
        (SConvert:t (UConvert:u32|SConvert:u32 x)) => x
        (Bitcast:u32 (Bitcast:u16x2 (CompositeConstruct:t4 x x x 1))) => (Bitcast:u32 (CompositeConstruct:t4 x x x 1))
        (UConvert:u32 (UConvert:t y:u32))
        (SConvert:u16 (UConvert:u32 x))
        (ShiftLeftLogical|ShiftRightLogical (@ x 4) 4)";
    assert_rewrites(SIMPLIFY.run, &["u8", "i8"], table);
}

#[test]
fn comparisons() {
    let table = "
        (IEqual|ULessThanEqual|UGreaterThanEqual|SLessThanEqual|SGreaterThanEqual x x) => true
        (INotEqual|ULessThan|UGreaterThan|SLessThan|SGreaterThan x x) => false
        (ULessThan x 0) => false
        (UGreaterThanEqual x 0) => true
        (ULessThan 5 x) => (UGreaterThan x 5)
        (ULessThanEqual 5 x) => (UGreaterThanEqual x 5)
        (UGreaterThan 5 x) => (ULessThan x 5)
        (UGreaterThanEqual 5 x) => (ULessThanEqual x 5)
        (SLessThan 5 x) => (SGreaterThan x 5)
        (SLessThanEqual 5 x) => (SGreaterThanEqual x 5)
        (SGreaterThan 5 x) => (SLessThan x 5)
        (SGreaterThanEqual 5 x) => (SLessThanEqual x 5)
        (LogicalNot (IEqual x 5)) => (INotEqual x 5)
        (LogicalNot (INotEqual x 5)) => (IEqual x 5)
        (LogicalNot (ULessThan x 5)) => (UGreaterThanEqual x 5)
        (LogicalNot (ULessThanEqual x 5)) => (UGreaterThan x 5)
        (LogicalNot (UGreaterThan x 5)) => (ULessThanEqual x 5)
        (LogicalNot (UGreaterThanEqual x 5)) => (ULessThan x 5)
        (LogicalNot (SLessThan x 5)) => (SGreaterThanEqual x 5)
        (LogicalNot (SLessThanEqual x 5)) => (SGreaterThan x 5)
        (LogicalNot (SGreaterThan x 5)) => (SLessThanEqual x 5)
        (LogicalNot (SGreaterThanEqual x 5)) => (SLessThan x 5)
        (INotEqual (Select p 1 0) 0) => p
        (IEqual (Select p 1 0) 0) => (LogicalNot p)
        (IEqual (Select p 1 0) 2) => false
        (INotEqual (Select p 1 0) 2) => true
        (SLessThan|SGreaterThanEqual x 0)";
    assert_rewrites(SIMPLIFY.run, INTEGERS, table);
}

/// The reader lets this through, although it is invalid.
#[test]
fn a_comparison_that_gives_a_struct_is_left_alone() {
    assert!(Program::new("(ULessThan:pair x 0)", "u32").after(SIMPLIFY.run, &Options::default()).is_none());
}

#[test]
fn logic() {
    let table = "
        (LogicalNot (LogicalNot x)) => x
        (LogicalAnd|LogicalOr x x) => x
        (LogicalAnd|LogicalEqual x true) => x
        (LogicalOr|LogicalNotEqual false x) => x
        (LogicalAnd x false) => false
        (LogicalOr x true) => true
        (LogicalEqual x false) => (LogicalNot x)
        (LogicalNotEqual x true) => (LogicalNot x)
        (LogicalEqual x x) => true
        (LogicalNotEqual x x) => false
        (Select true x y) => x
        (Select false x y) => y
        (Select p x x|undef) => x
        (Select p undef x) => x
        (Select (LogicalNot p) x y) => (Select p y x)
        (Select p (Select p x y) z) => (Select p x z)
        (Select p x (Select p y z)) => (Select p x z)
        (Select p true false) => p
        (Select p false true) => (LogicalNot p)
        (Select p x false)
        (Select p (Select q x y) z)";
    assert_rewrites(SIMPLIFY.run, &["bool", "boolx2"], table);
}

#[test]
fn exact_float_rules() {
    let table = "
        (FNegate (FNegate x)) => x
        (FAbs (FNegate x)) => (FAbs x)
        (FAbs|Floor|Ceil|Trunc|RoundEven (@ x)) => (@ x)
        (FMul|FDiv x 1) => x
        (FMul|FDiv x -1) => (FNegate x)
        (FAdd x -0) => x
        (FSub x 0) => x
        (FDiv x -4) => (FMul x -0.25)
        (FAdd|FMul 3 x) => (@ x 3)
        (FAdd|FMul x 0)
        (FSub x -0)
        (FSub|FDiv|FOrdEqual|FUnordNotEqual x x)
        (FSub 0 x)
        (FDiv x 3|0|inf)
        (FAdd|FMul (@ x 3) 5)
        (FAdd (FMul x y) z)
        (LogicalNot (FOrdLessThan x y))
        (Pow x 2)";
    assert_rewrites(SIMPLIFY.run, &["f32", "f16", "f64", "f32x2"], table);
    let table = "
        (VectorTimesScalar w 1) => w
        (VectorTimesScalar w -1) => (FNegate w)
        (FDiv x 32768)";
    assert_rewrites(SIMPLIFY.run, &["f16"], table);
}

#[test]
fn identities_stay_where_denormals_are_flushed() {
    let mut program = Program::new("(FMul x 1)", "f32");
    program.m.special_floats = 4;
    assert!(program.after(SIMPLIFY.run, &Options::default()).is_none());
}

#[test]
fn fast_math_rules_are_close_and_spare_precise_instructions() {
    let table = "
        (FAdd x 0) => x
        (FSub x -0) => x
        (Pow x 1) => x
        (FMul x 0) => 0
        (FDiv x 10) => (FMul x 0.1)
        (Pow x 0.5) => (Sqrt x)
        (Pow x 5) => (FMul (FMul (FMul x x) (FMul x x)) x)
        (FAdd (FAdd x 3) 5) => (FAdd x 8)
        (FMul (FMul x 3) 5) => (FMul x 15)";
    let options = Options { fast_math: true, ..Options::default() };
    for (text, expected) in rows(table) {
        let mut before = Program::new(&text, "f32");
        let after = before.after(SIMPLIFY.run, &options).unwrap_or_else(|| panic!("{text} stays"));
        assert_eq!(after.show(), Program::new(&expected.unwrap(), "f32").show(), "{text}");
        for x in [0.001, 0.7, 1.0, 3.0, 1234.5] {
            let result = |program: &Program| Machine::new(&program.m).run(&[Val::Bits(float_bits(32, x))]);
            let [old, new] = [&before, &after].map(|program| float_value(32, result(program).unwrap().bits().unwrap()));
            assert!((old - new).abs() <= 1e-6 * old, "{text} gives {old} for {x}, and then {new}");
        }
        let m = &mut before.m;
        let precise = [spirv::Decoration::NoContraction as u32];
        m.find(|_| true).into_iter().for_each(|inst| m.decorate(inst, Op::Decorate, &precise));
        assert!(before.after(SIMPLIFY.run, &options).is_none(), "{text} changes although it is precise");
    }
}

#[test]
fn composites_and_tables() {
    let table = "
        (CopyObject x) => x
        (CopyLogical:pair (CopyLogical:twin r)) => r
        (CompositeExtract (CopyLogical:twin r) #0) => (CompositeExtract r #0)
        (CompositeExtract (CompositeExtract r #1) #0) => (CompositeExtract r #1 #0)
        (CompositeExtract (CompositeInsert x u #2) #2) => x
        (CompositeExtract (CompositeInsert x u #2) #1) => (CompositeExtract u #1)
        (CompositeExtract (CompositeInsert w r #1) #1 #0) => (CompositeExtract w #0)
        (CompositeExtract (CompositeInsert x r #1 #0) #1)
        (CompositeExtract (CompositeConstruct:t4 x w y) #2) => (CompositeExtract w #1)
        (CompositeExtract (CompositeConstruct:t4 x w y) #3) => y
        (CompositeExtract (CompositeConstruct:pair x w) #1) => w
        (CompositeExtract (CompositeConstructReplicateEXT:t4 x) #3) => x
        (CompositeExtract (VectorShuffle w u #0 #3 #1) #1) => (CompositeExtract u #1)
        (CompositeExtract (CompositeConstruct:pair 1 2:t2) #1) => 2:t2
        (CompositeExtract null:pair #0) => 0
        (CompositeInsert (CompositeExtract u #1) u #1) => u
        (CompositeInsert (CompositeExtract u #1) u #2)
        (CompositeInsert undef u #1) => u
        (CompositeInsert w (CompositeInsert x r #1 #0) #1) => (CompositeInsert w r #1)
        (CompositeInsert x (CompositeInsert y w #0) #1) => (CompositeConstruct:t2 y x)
        (CompositeInsert x (CompositeConstruct:t2 y z) #1) => (CompositeConstruct:t2 y x)
        (CompositeInsert x 3:t2 #1) => (CompositeConstruct:t2 3 x)
        (CompositeConstruct:t2 (CompositeExtract w #0) (CompositeExtract w #1)) => w
        (CompositeConstruct:t2 (CompositeExtract w #1) (CompositeExtract u #3)) => (VectorShuffle w u #1 #5)
        (VectorShuffle u v #4 #5 #6 #7) => v
        (VectorShuffle (VectorShuffle w w #1 #0) u #1 #0) => w
        (VectorShuffle (VectorShuffle u v #7 #0) w #0 #3) => (VectorShuffle v w #3 #5)
        (VectorShuffle (CompositeConstruct:t2 x y) w #1 #1 #0) => (CompositeConstruct:t3 y y x)
        (VectorShuffle u v #0 #-1)
        (VectorExtractDynamic u 3:u32) => (CompositeExtract u #3)
        (VectorInsertDynamic u x 3:u32) => (CompositeInsert x u #3)
        (VectorExtractDynamic u 4:u32)
        (Load (AccessChain table 1:u32 0:u32)) => 3
        (Load (AccessChain (AccessChain table 1:u32) x)) => (Load (AccessChain table 1:u32 x))
        (Load (AccessChain (AccessChain table x 1:u32))) => (Load (AccessChain table x 1:u32))
        (Load (AccessChain table 1:u32 2:u32))";
    assert_rewrites(SIMPLIFY.run, &["u32"], table);
}

#[test]
fn what_ranges_decide() {
    let table = "
        (ShiftRightLogical (BitwiseAnd x 7) 3) => 0
        (ULessThan|SLessThan|INotEqual (BitwiseAnd x 7) 8) => true
        (ULessThanEqual|SLessThanEqual (BitwiseAnd x 7) 7) => true
        (UGreaterThan|SGreaterThan (BitwiseAnd x 7) 7) => false
        (IEqual (BitwiseAnd x 7) 8) => false
        (ULessThan (BitwiseAnd x 7) 7)
        (UMin|SMin (BitwiseAnd x 7) 7) => (BitwiseAnd x 7)
        (UMax|SMax (BitwiseAnd x 7) 0) => (BitwiseAnd x 7)
        (UMin|SMin (BitwiseAnd x 7) 6)
        (UClamp|SClamp (BitwiseAnd x 7) 0 9) => (BitwiseAnd x 7)
        (UClamp (BitwiseAnd x 7) 0 5) => (UMin (BitwiseAnd x 7) 5)
        (SClamp (BitwiseAnd x 7) -3 5) => (SMin (BitwiseAnd x 7) 5)
        (SAbs (ShiftRightLogical x 1)) => (ShiftRightLogical x 1)
        (SAbs (ShiftRightArithmetic x 1))
        (UMod (BitwiseAnd x 7) 8) => (BitwiseAnd x 7)
        (UMod (BitwiseAnd x 7) 7)
        (BitwiseAnd (IMul (BitwiseAnd x 7) 4) 28) => (IMul (BitwiseAnd x 7) 4)
        (BitwiseAnd (IMul (BitwiseAnd x 7) 6) 60)
        (SDiv (UMin x 100) 3) => (UDiv (UMin x 100) 3)
        (SRem|SMod (UMin x 100) 3) => (UMod (UMin x 100) 3)
        (SDiv (UMin x 100) -3)
        (If (ULessThan x 10) (UMin x 9) (UMax x 10)) => (If (ULessThan x 10) x x)
        (If (SLessThan x 10) (UMin x 9) 0)
        (If (INotEqual x 0) (UMax x 1) 0) => (If (INotEqual x 0) x 0)
        (If (ULessThan x y) (UMin x (ISub y 1)) 0) => (If (ULessThan x y) x 0)
        (If (ULessThanEqual x y) (UMin x (ISub y 1)) 0)
        (If (ULessThan x y) (SMin x y) 0)
        (Loop 0 (IAdd i 1) (ULessThan i 9) (UMin i 9)) => (Loop 0 (IAdd i 1) (ULessThan i 9) i)
        (Loop 0 (IAdd i 2) (ULessThan i 9) (UMin i 9))";
    assert_rewrites(RANGES.run, &["u8", "u16", "u32"], table);
}
