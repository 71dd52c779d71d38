//! Fixed-function state. Enumerations are in Vulkan's order, with Vulkan's meaning.

use serde::{Deserialize, Serialize};

use crate::Format;

/// The fixed-function state of a graphics pipeline. Attachments keep their contents between draws.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Graphics {
    /// The framebuffer's width and height.
    pub size: [u32; 2],
    /// The colour attachments, by location.
    pub colors: Vec<Option<Attachment>>,
    /// Where the multisampled colour attachment of each location is resolved to after a draw.
    pub resolves: Vec<Option<Attachment>>,
    /// The depth and stencil attachment.
    pub depth_stencil: Option<Attachment>,
    /// The vertex inputs.
    pub attributes: Vec<Attribute>,
    /// How vertices form primitives.
    pub topology: Topology,
    /// Whether the largest index starts a new primitive.
    pub primitive_restart: bool,
    /// The vertices of a patch.
    pub patch_control_points: u32,
    /// How triangles are drawn.
    pub polygon_mode: PolygonMode,
    /// The viewport; the whole framebuffer by default.
    pub viewport: Option<Viewport>,
    /// The depth test.
    pub depth: Depth,
    /// The stencil test of front and of back faces.
    pub stencil: Option<[Stencil; 2]>,
    /// The blending of every colour attachment.
    pub blend: Option<Blend>,
}

impl Graphics {
    /// Draws triangles into the first level of these images.
    pub fn new(size: [u32; 2], colors: &[usize]) -> Self {
        let colors = colors.iter().map(|&image| Some(Attachment { image, level: 0 })).collect();
        Graphics { size, colors, ..Graphics::default() }
    }

    /// Colours, resolve targets, then depth.
    #[doc(hidden)]
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.colors.iter().chain(&self.resolves).chain([&self.depth_stencil]).flatten()
    }
}

/// One level of an image that is drawn to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// The image.
    pub image: usize,
    /// The mip level.
    pub level: u32,
}

/// One vertex input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attribute {
    /// Its location in the vertex shader.
    pub location: u32,
    /// Its format in the buffer.
    pub format: Format,
    /// The byte at which the first value starts.
    pub offset: u32,
    /// Bytes from one value to the next.
    pub stride: u32,
    /// Whether it advances per instance instead of per vertex.
    pub per_instance: bool,
}

/// As `VkViewport`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Viewport {
    pub origin: [f32; 2],
    pub size: [f32; 2],
    pub depth_range: [f32; 2],
}

/// The depth test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Depth {
    /// Whether fragments are tested.
    pub test: bool,
    /// Whether those that pass write their depth.
    pub write: bool,
    /// The comparison.
    pub compare: CompareOp,
    /// Whether depth is clamped instead of clipped.
    pub clamp: bool,
    /// The least and greatest stored depth that passes.
    pub bounds: Option<[f32; 2]>,
    /// The bias: constant factor, clamp and slope factor.
    pub bias: Option<[f32; 3]>,
}

/// As `VkStencilOpState`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Stencil {
    pub fail: StencilOp,
    pub pass: StencilOp,
    pub depth_fail: StencilOp,
    pub compare: CompareOp,
    pub compare_mask: u32,
    pub write_mask: u32,
    pub reference: u32,
}

/// How colour and alpha are blended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Blend {
    pub color: BlendEquation,
    pub alpha: BlendEquation,
}

/// `op(source * source factor, destination * destination factor)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct BlendEquation {
    pub source: BlendFactor,
    pub destination: BlendFactor,
    pub op: BlendOp,
}

/// As `VkPrimitiveTopology`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Topology {
    PointList,
    LineList,
    LineStrip,
    #[default]
    TriangleList,
    TriangleStrip,
    TriangleFan,
    LineListWithAdjacency,
    LineStripWithAdjacency,
    TriangleListWithAdjacency,
    TriangleStripWithAdjacency,
    PatchList,
}

/// As `VkPolygonMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum PolygonMode {
    #[default]
    Fill,
    Line,
    Point,
}

/// As `VkCompareOp`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum CompareOp {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    #[default]
    Always,
}

/// As `VkStencilOp`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum StencilOp {
    #[default]
    Keep,
    Zero,
    Replace,
    IncrementAndClamp,
    DecrementAndClamp,
    Invert,
    IncrementAndWrap,
    DecrementAndWrap,
}

/// As `VkBlendFactor`. The blend constant is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum BlendFactor {
    Zero,
    One,
    SrcColor,
    OneMinusSrcColor,
    DstColor,
    OneMinusDstColor,
    SrcAlpha,
    OneMinusSrcAlpha,
    DstAlpha,
    OneMinusDstAlpha,
    ConstantColor,
    OneMinusConstantColor,
    ConstantAlpha,
    OneMinusConstantAlpha,
    SrcAlphaSaturate,
    Src1Color,
    OneMinusSrc1Color,
    Src1Alpha,
    OneMinusSrc1Alpha,
}

/// As `VkBlendOp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BlendOp {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}
