//! The opcodes that the optimizer names, and the one table of their effects.

use super::Effect;

/// A core opcode, a GLSL.std.450 instruction or one of the IR's own operations.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op(pub(super) u16);

impl Default for Op {
    fn default() -> Op {
        Op::Removed
    }
}

/// An opcode that rspirv's grammar does not have yet.
pub(super) struct Newer {
    pub op: Op,
    pub name: &'static str,
    /// An opcode with the same operands.
    pub like: Op,
    effect: Effect,
}

/// More than any opcode, and a power of two: a lookup then needs no check.
pub(super) const TABLE_SIZE: usize = 1 << 13;

macro_rules! ops {
    (
        core { $($core_effect:ident: $($core:ident)*;)* }
        glsl { $($glsl_effect:ident: $($glsl:ident)*;)* }
        ir { $($(#[$doc:meta])* $ir:ident: $ir_effect:ident,)* }
    ) => {
        enum IrOp { $($ir),* }

        #[allow(non_upper_case_globals)]
        impl Op {
            $($(pub const $core: Op = Op(spirv::Op::$core as u16);)*)*
            $($(pub const $glsl: Op = Op(Op::GLSL_BASE + spirv::GlslStd450Op::$glsl as u16);)*)*
            $($(#[$doc])* pub const $ir: Op = Op(Op::IR_BASE + IrOp::$ir as u16);)*

            pub(super) fn ir_name(self) -> &'static str {
                match self {
                    $(Op::$ir => stringify!($ir),)*
                    _ => "?",
                }
            }
        }

        static EFFECTS: [Effect; TABLE_SIZE] = {
            let mut table = [Effect::ANYTHING; TABLE_SIZE];
            $($(table[Op::$core.0 as usize] = Effect::$core_effect;)*)*
            $($(table[Op::$glsl.0 as usize] = Effect::$glsl_effect;)*)*
            $(table[Op::$ir.0 as usize] = Effect::$ir_effect;)*
            let mut newer = 0;
            while newer < Op::NEWER.len() {
                table[Op::NEWER[newer].op.0 as usize] = Op::NEWER[newer].effect;
                newer += 1;
            }
            table
        };
    };
}

impl Op {
    /// Our own numbers lie just above those of SPIR-V 1.6, below the extensions', so that a `match` is one jump table.
    pub(super) const GLSL_BASE: u16 = 416;
    pub(super) const IR_BASE: u16 = Op::GLSL_BASE + 82;
    #[cfg(test)]
    pub(super) const OWN: std::ops::Range<u16> = Op::GLSL_BASE..Op::IR_BASE + 16;

    pub(super) const NEWER: [Newer; 5] = [
        Newer { op: Op(4195), name: "BitcastExtractEXT", like: Op::IAdd, effect: Effect::TRAPS },
        Newer { op: Op(5363), name: "CooperativeMatrixGetCoordinateEXT", like: Op::IAdd, effect: Effect::GROUP },
        Newer { op: Op(6916), name: "FDot2MixAcc32VALVE", like: Op::FmaKHR, effect: Effect::NONE },
        Newer { op: Op(6917), name: "FDot2MixAcc16VALVE", like: Op::FmaKHR, effect: Effect::NONE },
        Newer { op: Op(6918), name: "FDot4MixAcc32VALVE", like: Op::FmaKHR, effect: Effect::NONE },
    ];

    /// The effect that the opcode alone implies. `Module::effect` refines it by the operands.
    pub fn effect(self) -> Effect {
        EFFECTS[usize::from(self.0) % TABLE_SIZE]
    }
}

/// Defines tests of whether an opcode is in a set, each as one lookup.
macro_rules! sets {
    ($($(#[$doc:meta])* $test:ident: $($op:ident)*;)*) => {
        #[allow(non_camel_case_types)]
        enum Set { $($test),* }

        static SETS: [u8; TABLE_SIZE] = {
            let mut table = [0; TABLE_SIZE];
            $($(table[Op::$op.0 as usize] |= 1 << Set::$test as u8;)*)*
            table
        };

        impl Op {
            $($(#[$doc])* pub fn $test(self) -> bool {
                SETS[usize::from(self.0) % TABLE_SIZE] & 1 << Set::$test as u8 != 0
            })*
        }
    };
}

sets! {
    /// Whether this ends the function or the invocation.
    is_leave:
        Return ReturnValue Unreachable Kill TerminateInvocation IgnoreIntersectionKHR TerminateRayKHR EmitMeshTasksEXT;
    /// Whether this is a constant that specialization cannot change.
    is_constant: Constant ConstantTrue ConstantFalse ConstantComposite ConstantNull ConstantCompositeReplicateEXT;
    /// Whether swapping the two operands leaves the result as it is.
    is_commutative:
        IAdd IMul FAdd FMul BitwiseAnd BitwiseOr BitwiseXor IEqual INotEqual
        LogicalAnd LogicalOr LogicalEqual LogicalNotEqual UMin UMax SMin SMax;
    /// Whether this is an image instruction whose offset must be a constant.
    takes_offset:
        ImageSampleImplicitLod ImageSampleExplicitLod ImageSampleDrefImplicitLod ImageSampleDrefExplicitLod
        ImageSampleProjImplicitLod ImageSampleProjExplicitLod ImageSampleProjDrefImplicitLod
        ImageSampleProjDrefExplicitLod ImageFetch ImageSparseSampleImplicitLod ImageSparseSampleExplicitLod
        ImageSparseSampleDrefImplicitLod ImageSparseSampleDrefExplicitLod ImageSparseFetch;
    is_interpolation: InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset;
    /// Whether this is one of the common instructions that never take a boolean.
    takes_no_condition:
        Load AccessChain CompositeExtract VectorShuffle Bitcast ConvertSToF ConvertUToF UConvert SConvert FConvert
        IAdd FAdd ISub FSub IMul FMul FDiv UDiv UMod Fma VectorTimesScalar Dot
        ShiftRightLogical ShiftLeftLogical BitwiseOr BitwiseAnd IEqual ULessThan SLessThan;
}

ops! {
    core {
        NONE:
            Undef CopyObject CopyLogical VectorShuffle CompositeConstruct CompositeExtract CompositeInsert
            CompositeConstructReplicateEXT Transpose
            ConvertSToF ConvertUToF UConvert SConvert FConvert QuantizeToF16 Bitcast ConvertPtrToU ConvertUToPtr
            SNegate FNegate IAdd FAdd ISub FSub IMul FMul FDiv FRem FMod FmaKHR
            VectorTimesScalar MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix OuterProduct Dot
            IAddCarry ISubBorrow UMulExtended SMulExtended SDot UDot SUDot
            Any All IsNan IsInf LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot Select
            IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual
            ULessThan SLessThan ULessThanEqual SLessThanEqual
            FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan
            FUnordGreaterThan FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual
            ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd Not
            BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse BitCount
            CooperativeMatrixLengthKHR ImageSparseTexelsResident;
        TRAPS:
            UDiv SDiv UMod SRem SMod ConvertFToU ConvertFToS VectorExtractDynamic VectorInsertDynamic
            SDotAccSat UDotAccSat SUDotAccSat
            AccessChain InBoundsAccessChain PtrAccessChain InBoundsPtrAccessChain ImageTexelPointer ArrayLength
            UntypedAccessChainKHR UntypedInBoundsAccessChainKHR UntypedPtrAccessChainKHR
            UntypedInBoundsPtrAccessChainKHR UntypedArrayLengthKHR UntypedImageTexelPointerEXT BufferPointerEXT
            RawAccessChainNV PtrEqual PtrNotEqual PtrDiff
            SampledImage Image ImageQuerySizeLod ImageQuerySize ImageQueryLevels ImageQuerySamples
            ConvertUToAccelerationStructureKHR;
        FIXED_READ:
            ImageSampleExplicitLod ImageSampleDrefExplicitLod ImageSampleProjExplicitLod
            ImageSampleProjDrefExplicitLod ImageFetch ImageGather ImageDrefGather
            ImageSparseSampleExplicitLod ImageSparseSampleDrefExplicitLod ImageSparseFetch ImageSparseGather
            ImageSparseDrefGather;
        // A variable is listed here so that it can go when unused, but is never merged with another.
        READ: Load ImageRead ImageSparseRead Variable;
        QUAD_READ:
            DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse ImageQueryLod
            ImageSampleImplicitLod ImageSampleDrefImplicitLod ImageSampleProjImplicitLod
            ImageSampleProjDrefImplicitLod ImageSparseSampleImplicitLod ImageSparseSampleDrefImplicitLod;
        GROUP:
            GroupNonUniformElect GroupNonUniformAll GroupNonUniformAny GroupNonUniformAllEqual
            GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformBallot GroupNonUniformInverseBallot
            GroupNonUniformBallotBitExtract GroupNonUniformBallotBitCount GroupNonUniformBallotFindLSB
            GroupNonUniformBallotFindMSB GroupNonUniformShuffle GroupNonUniformShuffleXor GroupNonUniformShuffleUp
            GroupNonUniformShuffleDown GroupNonUniformIAdd GroupNonUniformFAdd GroupNonUniformIMul GroupNonUniformFMul
            GroupNonUniformSMin GroupNonUniformUMin GroupNonUniformFMin GroupNonUniformSMax GroupNonUniformUMax
            GroupNonUniformFMax GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor
            GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor GroupNonUniformQuadBroadcast
            GroupNonUniformQuadSwap GroupNonUniformRotateKHR GroupNonUniformQuadAllKHR GroupNonUniformQuadAnyKHR
            SubgroupBallotKHR SubgroupFirstInvocationKHR SubgroupAllKHR SubgroupAnyKHR SubgroupAllEqualKHR
            SubgroupReadInvocationKHR CooperativeMatrixMulAddKHR IsHelperInvocationEXT;
        WRITE: Store CopyMemory;
        BARRIER: ControlBarrier;
        ORDERED_ACCESS:
            MemoryBarrier ImageWrite
            AtomicLoad AtomicStore AtomicExchange AtomicCompareExchange AtomicIIncrement AtomicIDecrement AtomicIAdd
            AtomicISub AtomicSMin AtomicUMin AtomicSMax AtomicUMax AtomicAnd AtomicOr AtomicXor
            AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT;
        CONTROL:
            Switch Return ReturnValue Unreachable Kill TerminateInvocation IgnoreIntersectionKHR TerminateRayKHR
            EmitMeshTasksEXT;
        // Listed only to have a name.
        ANYTHING:
            Nop Capability Extension ExtInstImport ExtInst ExtInstWithForwardRefsKHR MemoryModel
            SamplerImageAddressingModeNV EntryPoint ExecutionMode ExecutionModeId
            String Source SourceContinued SourceExtension Name MemberName ModuleProcessed Line NoLine
            Decorate DecorateId DecorateString MemberDecorate MemberDecorateString MemberDecorateIdEXT
            DecorationGroup GroupDecorate GroupMemberDecorate
            TypeVoid TypeBool TypeInt TypeFloat TypeVector TypeMatrix TypeArray TypeRuntimeArray TypeStruct TypePointer
            TypeUntypedPointerKHR TypeForwardPointer TypeFunction TypeImage TypeSampler TypeSampledImage
            TypeAccelerationStructureKHR TypeCooperativeMatrixKHR TypeCooperativeMatrixNV
            ConstantTrue ConstantFalse Constant ConstantComposite ConstantNull ConstantCompositeReplicateEXT
            SpecConstantTrue SpecConstantFalse SpecConstant SpecConstantComposite SpecConstantOp
            SpecConstantCompositeReplicateEXT
            UntypedVariableKHR Function FunctionParameter FunctionEnd FunctionCall
            Label Phi LoopMerge SelectionMerge Branch BranchConditional;
    }
    glsl {
        NONE:
            Round RoundEven Trunc FAbs SAbs FSign SSign Floor Ceil Fract Radians Degrees
            Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt InverseSqrt
            Determinant MatrixInverse ModfStruct FrexpStruct Ldexp
            FMin UMin SMin FMax UMax SMax FClamp UClamp SClamp NMin NMax NClamp FMix Step SmoothStep Fma
            PackSnorm4x8 PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16 PackDouble2x32
            UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16 UnpackSnorm4x8 UnpackUnorm4x8 UnpackDouble2x32
            Length Distance Cross Normalize FaceForward Reflect Refract FindILsb FindSMsb FindUMsb;
        GROUP: InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset;
    }
    ir {
        /// A node that is gone, or not yet read.
        Removed: ANYTHING,
        /// A list of instructions that ends in a terminator.
        Region: ANYTHING,
        /// A parameter of a region or a result of a construct.
        Param: ANYTHING,
        /// Runs its first region if its operand holds, else its second. Only their terminators jump to its end.
        If: CONTROL,
        /// Runs its region, whose terminator alone may jump back to the start. Its operands are the first arguments.
        Loop: CONTROL,
        /// Runs its region once.
        Block: CONTROL,
        /// A block whose end is the continue target of the loop around it. Exists only once jumps are lowered.
        Iteration: CONTROL,
        /// Goes to the end of an enclosing construct, to the start of its loop, or to a case of its switch.
        Jump: CONTROL,
        /// Jumps if its first operand holds.
        JumpIf: CONTROL,
        /// Jumps unless its first operand holds.
        JumpUnless: CONTROL,
        /// In a switch's first region: jumps if the selector is one of its literals.
        Case: CONTROL,
    }
}
