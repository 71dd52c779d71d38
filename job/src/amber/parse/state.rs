//! `SAMPLER`, and the fixed-function state of graphics pipelines.

use super::Parser;
use crate::amber::lexer::{Parsed, unexpected};
use crate::job::*;

const COMPARE_OPS: &[(&str, CompareOp)] = &[
    ("never", CompareOp::Never),
    ("less", CompareOp::Less),
    ("equal", CompareOp::Equal),
    ("less_or_equal", CompareOp::LessOrEqual),
    ("greater", CompareOp::Greater),
    ("not_equal", CompareOp::NotEqual),
    ("greater_or_equal", CompareOp::GreaterOrEqual),
    ("always", CompareOp::Always),
];

const STENCIL_OPS: &[(&str, StencilOp)] = &[
    ("keep", StencilOp::Keep),
    ("zero", StencilOp::Zero),
    ("replace", StencilOp::Replace),
    ("increment_and_clamp", StencilOp::IncrementAndClamp),
    ("decrement_and_clamp", StencilOp::DecrementAndClamp),
    ("invert", StencilOp::Invert),
    ("increment_and_wrap", StencilOp::IncrementAndWrap),
    ("decrement_and_wrap", StencilOp::DecrementAndWrap),
];

const BLEND_FACTORS: &[(&str, BlendFactor)] = &[
    ("zero", BlendFactor::Zero),
    ("one", BlendFactor::One),
    ("src_color", BlendFactor::SrcColor),
    ("one_minus_src_color", BlendFactor::OneMinusSrcColor),
    ("dst_color", BlendFactor::DstColor),
    ("one_minus_dst_color", BlendFactor::OneMinusDstColor),
    ("src_alpha", BlendFactor::SrcAlpha),
    ("one_minus_src_alpha", BlendFactor::OneMinusSrcAlpha),
    ("dst_alpha", BlendFactor::DstAlpha),
    ("one_minus_dst_alpha", BlendFactor::OneMinusDstAlpha),
    ("constant_color", BlendFactor::ConstantColor),
    ("one_minus_constant_color", BlendFactor::OneMinusConstantColor),
    ("constant_alpha", BlendFactor::ConstantAlpha),
    ("one_minus_constant_alpha", BlendFactor::OneMinusConstantAlpha),
    ("src_alpha_saturate", BlendFactor::SrcAlphaSaturate),
    ("src1_color", BlendFactor::Src1Color),
    ("one_minus_src1_color", BlendFactor::OneMinusSrc1Color),
    ("src1_alpha", BlendFactor::Src1Alpha),
    ("one_minus_src1_alpha", BlendFactor::OneMinusSrc1Alpha),
];

/// Amber's manual spells two of them with an extra s.
const BLEND_OPS: &[(&str, BlendOp)] = &[
    ("add", BlendOp::Add),
    ("subtract", BlendOp::Subtract),
    ("reverse_subtract", BlendOp::ReverseSubtract),
    ("min", BlendOp::Min),
    ("max", BlendOp::Max),
    ("substract", BlendOp::Subtract),
    ("reverse_substract", BlendOp::ReverseSubtract),
];

const FILTERS: &[(&str, Filter)] = &[("nearest", Filter::Nearest), ("linear", Filter::Linear)];

const ADDRESS_MODES: &[(&str, AddressMode)] = &[
    ("repeat", AddressMode::Repeat),
    ("mirrored_repeat", AddressMode::MirroredRepeat),
    ("clamp_to_edge", AddressMode::ClampToEdge),
    ("clamp_to_border", AddressMode::ClampToBorder),
    ("mirror_clamp_to_edge", AddressMode::MirrorClampToEdge),
    ("mirrored_clamp_to_edge", AddressMode::MirrorClampToEdge),
];

const BORDER_COLORS: &[(&str, BorderColor)] = &[
    ("float_transparent_black", BorderColor::FloatTransparentBlack),
    ("int_transparent_black", BorderColor::IntTransparentBlack),
    ("float_opaque_black", BorderColor::FloatOpaqueBlack),
    ("int_opaque_black", BorderColor::IntOpaqueBlack),
    ("float_opaque_white", BorderColor::FloatOpaqueWhite),
    ("int_opaque_white", BorderColor::IntOpaqueWhite),
];

impl Parser<'_> {
    pub(super) fn sampler(&mut self) -> Parsed {
        let name = self.samplers.fresh(&mut self.lexer)?;
        let mut sampler = Sampler { max_lod: 1.0, ..Sampler::default() };
        let (mut compares, mut compare) = (false, CompareOp::Never);
        while let Some(word) = self.lexer.next() {
            match word {
                "MAG_FILTER" => sampler.mag_filter = self.lexer.choice(FILTERS)?,
                "MIN_FILTER" => sampler.min_filter = self.lexer.choice(FILTERS)?,
                "ADDRESS_MODE_U" => sampler.address_modes[0] = self.lexer.choice(ADDRESS_MODES)?,
                "ADDRESS_MODE_V" => sampler.address_modes[1] = self.lexer.choice(ADDRESS_MODES)?,
                "ADDRESS_MODE_W" => sampler.address_modes[2] = self.lexer.choice(ADDRESS_MODES)?,
                "BORDER_COLOR" => sampler.border_color = self.lexer.choice(BORDER_COLORS)?,
                "MIN_LOD" => sampler.min_lod = self.lexer.float()?,
                "MAX_LOD" => sampler.max_lod = self.lexer.float()?,
                "NORMALIZED_COORDS" => sampler.unnormalized_coordinates = false,
                "UNNORMALIZED_COORDS" => sampler.unnormalized_coordinates = true,
                "COMPARE" => compares = self.lexer.switch()?,
                "COMPARE_OP" => compare = self.lexer.choice(COMPARE_OPS)?,
                _ => return Err(unexpected(Some(word), "a sampler's setting, such as MAG_FILTER")),
            }
        }
        sampler.compare = compares.then_some(compare);
        if sampler.unnormalized_coordinates {
            (sampler.min_lod, sampler.max_lod) = (0.0, 0.0);
        }
        crate::check::sampler(&sampler)?;
        self.samplers.indices.insert(name, self.ast.samplers.len());
        self.ast.samplers.push(sampler);
        Ok(())
    }

    fn float_after(&mut self, keyword: &str) -> Parsed<f32> {
        self.lexer.keyword(keyword)?;
        self.lexer.float()
    }

    pub(super) fn viewport(&mut self, state: &mut Graphics) -> Parsed {
        let origin = [self.lexer.float()?, self.lexer.float()?];
        let size = [self.float_after("SIZE")?, self.lexer.float()?];
        let mut depth_range = [0.0, 1.0];
        while self.lexer.peek().is_some() {
            let end = self.lexer.choice(&[("MIN_DEPTH", 0), ("MAX_DEPTH", 1)])?;
            depth_range[end] = self.lexer.float()?;
        }
        state.viewport = Some(Viewport { origin, size, depth_range });
        Ok(())
    }

    pub(super) fn polygon_mode(&mut self, state: &mut Graphics) -> Parsed {
        let modes = [("fill", PolygonMode::Fill), ("line", PolygonMode::Line), ("point", PolygonMode::Point)];
        self.lexer.choice(&modes).map(|mode| state.polygon_mode = mode)
    }

    pub(super) fn depth(&mut self, depth: &mut Depth) -> Parsed {
        let start = self.lexer.line;
        while let Some(word) = self.lexer.next_in_block(start)? {
            match word {
                "TEST" => depth.test = self.lexer.switch()?,
                "WRITE" => depth.write = self.lexer.switch()?,
                "CLAMP" => depth.clamp = self.lexer.switch()?,
                "COMPARE_OP" => depth.compare = self.lexer.choice(COMPARE_OPS)?,
                // Scripts write 0 to 1 to mean no test, and do not ask for the feature.
                "BOUNDS" => {
                    depth.bounds =
                        Some([self.float_after("min")?, self.float_after("max")?]).filter(|b| *b != [0.0, 1.0]);
                }
                "BIAS" => {
                    depth.bias =
                        Some([self.float_after("constant")?, self.float_after("clamp")?, self.float_after("slope")?]);
                }
                _ => return Err(unexpected(Some(word), "TEST, WRITE, CLAMP, COMPARE_OP, BOUNDS, BIAS or END")),
            }
        }
        Ok(())
    }

    pub(super) fn stencil(&mut self, (test, faces): &mut (bool, [Stencil; 2])) -> Parsed {
        let start = self.lexer.line;
        let (first, last) = self.lexer.choice(&[("front", (0, 0)), ("back", (1, 1)), ("front_and_back", (0, 1))])?;
        while let Some(word) = self.lexer.next_in_block(start)? {
            let arguments = self.lexer.clone();
            for face in &mut faces[first..=last] {
                self.lexer = arguments.clone();
                match word {
                    "TEST" => *test = self.lexer.switch()?,
                    "FAIL_OP" => face.fail = self.lexer.choice(STENCIL_OPS)?,
                    "PASS_OP" => face.pass = self.lexer.choice(STENCIL_OPS)?,
                    "DEPTH_FAIL_OP" => face.depth_fail = self.lexer.choice(STENCIL_OPS)?,
                    "COMPARE_OP" => face.compare = self.lexer.choice(COMPARE_OPS)?,
                    "COMPARE_MASK" => face.compare_mask = self.lexer.uint()?,
                    "WRITE_MASK" => face.write_mask = self.lexer.uint()?,
                    "REFERENCE" => face.reference = self.lexer.uint()?,
                    _ => return Err(unexpected(Some(word), "a stencil setting, such as PASS_OP, or END")),
                }
            }
        }
        Ok(())
    }

    pub(super) fn blend(&mut self, state: &mut Graphics) -> Parsed {
        let replace = BlendEquation { source: BlendFactor::One, destination: BlendFactor::Zero, op: BlendOp::Add };
        let (start, blend) = (self.lexer.line, state.blend.get_or_insert(Blend { color: replace, alpha: replace }));
        while let Some(word) = self.lexer.next_in_block(start)? {
            match word {
                "SRC_COLOR_FACTOR" => blend.color.source = self.lexer.choice(BLEND_FACTORS)?,
                "DST_COLOR_FACTOR" => blend.color.destination = self.lexer.choice(BLEND_FACTORS)?,
                "COLOR_OP" => blend.color.op = self.lexer.choice(BLEND_OPS)?,
                "SRC_ALPHA_FACTOR" => blend.alpha.source = self.lexer.choice(BLEND_FACTORS)?,
                "DST_ALPHA_FACTOR" => blend.alpha.destination = self.lexer.choice(BLEND_FACTORS)?,
                "ALPHA_OP" => blend.alpha.op = self.lexer.choice(BLEND_OPS)?,
                _ => return Err(unexpected(Some(word), "a blend setting, such as COLOR_OP, or END")),
            }
        }
        Ok(())
    }
}
