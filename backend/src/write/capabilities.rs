//! Removes from a written module the capabilities that it does not need, so that it loads on devices without them.

use rspirv::binary::{Assemble, Consumer, ParseAction, ParseState};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::grammar::GLSL_STD_450_INSTRUCTION_TABLE;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Op};

use crate::Error;

/// The grammar names every opcode and operand that needs one of these. Any other capability stays, unless
/// [`Uses::needs`] has a rule for it.
#[rustfmt::skip]
const BY_GRAMMAR: &[Capability] = {
    use Capability::*;
    &[
        ClipDistance, CullDistance, DrawParameters, ImageGatherExtended, ImageQuery, MinLod, SparseResidency,
        DerivativeControl, InterpolationFunction, DemoteToHelperInvocation, ShaderClockKHR, ShaderNonUniform,
        StorageImageExtendedFormats, GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic,
        GroupNonUniformBallot, GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered,
        GroupNonUniformQuad, GroupNonUniformRotateKHR, SubgroupBallotKHR, SubgroupVoteKHR, DotProduct,
        CooperativeMatrixKHR, RayQueryKHR, RayQueryPositionFetchKHR, FragmentBarycentricKHR, ExpectAssumeKHR,
        FragmentShaderSampleInterlockEXT, FragmentShaderPixelInterlockEXT, FragmentShaderShadingRateInterlockEXT,
        AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT,
        AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
    ]
};

/// The instructions in their order. rspirv's loader would refuse some where they rightly stand.
struct Flat(Vec<Instruction>);

impl Consumer for Flat {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, inst: Instruction) -> ParseAction {
        self.0.push(inst);
        ParseAction::Continue
    }
}

impl Flat {
    fn parse(words: &[u32]) -> Result<Flat, ParseState> {
        let (mut plain, mut rest) = (words[..5].to_vec(), &words[5..]);
        while let Some(inst) = rest.first().and_then(|first| rest.split_off(..(first >> 16) as usize)) {
            // Its parser misreads the indices of an operation on constants, and none of those needs a capability.
            match inst[0] & 0xffff == Op::SpecConstantOp as u32 {
                true => plain.extend([3 << 16 | Op::Undef as u32, inst[1], inst[2]]),
                false => plain.extend(inst),
            }
        }
        let mut flat = Flat(Vec::new());
        rspirv::binary::parse_words(plain, &mut flat).map(|()| flat)
    }

    fn with_op(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.0.iter().filter(move |inst| inst.class.opcode == op)
    }
}

#[derive(Default)]
struct Uses {
    /// Each that would enable an instruction or an operand of the module.
    capabilities: FxHashSet<Capability>,
    extensions: FxHashSet<&'static str>,
    opcodes: FxHashSet<Op>,
    /// The scalar types, by opcode and width.
    widths: FxHashSet<(Op, u32)>,
    has_wide_atomic: bool,
}

impl Uses {
    fn of(module: &Flat) -> Uses {
        let (mut uses, mut kinds) = (Uses::default(), FxHashMap::default());
        let is_glsl = |import: &&Instruction| import.operands[0] == Operand::LiteralString("GLSL.std.450".into());
        let glsl: Vec<_> =
            module.with_op(Op::ExtInstImport).filter(is_glsl).filter_map(|import| import.result_id).collect();
        for inst in module.0.iter().filter(|inst| inst.class.opcode != Op::Capability) {
            let op = inst.class.opcode;
            uses.opcodes.insert(op);
            uses.capabilities.extend(inst.class.capabilities);
            uses.extensions.extend(inst.class.extensions);
            for operand in &inst.operands {
                uses.capabilities.extend(operand.required_capabilities());
                uses.extensions.extend(operand.required_extensions());
            }
            let kind = match (op, &inst.operands[..]) {
                (Op::TypeInt | Op::TypeFloat, &[Operand::LiteralBit32(width), ..]) => Some((op, width)),
                (Op::TypeVector, &[Operand::IdRef(lane), _]) => kinds.get(&lane).copied(),
                _ => inst.result_type.and_then(|ty| kinds.get(&ty).copied()),
            };
            uses.widths.extend(kind);
            kinds.extend(inst.result_id.zip(kind));
            if let (Op::ExtInst, &[Operand::IdRef(set), Operand::LiteralExtInstInteger(number), ..]) =
                (op, &inst.operands[..])
                && let Some(found) =
                    GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number).filter(|_| glsl.contains(&set))
            {
                uses.capabilities.extend(found.capabilities);
            }
            if inst.class.opname.starts_with("Atomic") {
                let last = inst.operands.last().and_then(|value| kinds.get(&value.id_ref_any()?).copied());
                uses.has_wide_atomic |= kind.or(last) == Some((Op::TypeInt, 64));
            }
        }
        uses
    }

    fn needs(&self, capability: Capability) -> bool {
        use Capability::*;
        let (int, float) = (
            |width| self.widths.contains(&(Op::TypeInt, width)),
            |width| self.widths.contains(&(Op::TypeFloat, width)),
        );
        let by_rule = match capability {
            Float64 => float(64),
            Float16 => float(16),
            Int64 => int(64),
            Int16 => int(16),
            Int8 => int(8),
            Int64Atomics => self.has_wide_atomic,
            StorageBuffer16BitAccess
            | UniformAndStorageBuffer16BitAccess
            | StoragePushConstant16
            | StorageInputOutput16 => int(16) || float(16),
            StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => int(8) || float(8),
            DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => self.needs(DotProduct),
            StorageImageReadWithoutFormat => {
                [Op::ImageRead, Op::ImageSparseRead].iter().any(|op| self.opcodes.contains(op))
            }
            StorageImageWriteWithoutFormat => self.opcodes.contains(&Op::ImageWrite),
            _ => !BY_GRAMMAR.contains(&capability),
        };
        by_rule || self.capabilities.contains(&capability)
    }
}

/// A capability and those that it declares implicitly.
fn closure(capability: Capability) -> Vec<Capability> {
    let implied = Operand::Capability(capability).required_capabilities();
    std::iter::once(capability).chain(implied.into_iter().flat_map(closure)).collect()
}

fn extensions(capabilities: &[Capability]) -> Vec<&'static str> {
    let all = capabilities.iter().copied().flat_map(closure);
    all.flat_map(|capability| Operand::Capability(capability).required_extensions()).collect()
}

/// Only those that `may_go`.
pub fn trim_capabilities(words: &[u32], may_go: fn(Capability) -> bool) -> Result<Vec<u32>, Error> {
    let unread = |error| Error::Unsupported(format!("its capabilities cannot be trimmed: {error}"));
    let module = Flat::parse(words).map_err(unread)?;
    let uses = Uses::of(&module);
    let declared: Vec<_> = module.with_op(Op::Capability).map(|inst| inst.operands[0].unwrap_capability()).collect();
    let stays = |&capability: &Capability| !may_go(capability) || uses.needs(capability);
    let mut kept: Vec<_> = declared.iter().copied().filter(stays).collect();
    // What only a capability that goes had implied.
    for implied in declared.iter().copied().flat_map(closure).filter(|&capability| uses.needs(capability)) {
        if !kept.iter().any(|&capability| closure(capability).contains(&implied)) {
            kept.push(implied);
        }
    }
    let (before, after) = (extensions(&declared), extensions(&kept));
    let extensions = module.with_op(Op::Extension).filter(|inst| {
        let name = inst.operands[0].unwrap_literal_string();
        !before.contains(&name) || after.contains(&name) || uses.extensions.contains(name)
    });
    let declare = |capability| Instruction::new(Op::Capability, None, None, vec![Operand::Capability(capability)]);
    let (capabilities, extensions) = (kept.into_iter().map(declare), extensions.cloned());
    let is_replaced = |first: u32| [Op::Capability, Op::Extension].map(|op| op as u32).contains(&(first & 0xffff));
    let mut rest = &words[5..];
    while is_replaced(rest[0]) {
        rest = &rest[(rest[0] >> 16) as usize..];
    }
    let head = capabilities.chain(extensions).flat_map(|inst| inst.assemble());
    Ok(words[..5].iter().copied().chain(head).chain(rest.iter().copied()).collect())
}
