//! How a source is to be compiled.

use std::path::PathBuf;

use crate::named;

named! {
    /// What a shader is written in.
    Language, "language" {
        Spirv = "spv",
        Assembly = "spvasm" | "asm",
        Glsl = "glsl",
        Hlsl = "hlsl",
        Wgsl = "wgsl",
    }
}

named! {
    /// A pipeline stage.
    Stage, "stage" {
        Vertex = "vert" | "vertex" | "vs",
        TessellationControl = "tesc" | "tesscontrol" | "hs",
        TessellationEvaluation = "tese" | "tesseval" | "ds",
        Geometry = "geom" | "geometry" | "gs",
        Fragment = "frag" | "fragment" | "ps" | "fs",
        Compute = "comp" | "compute" | "cs",
        Task = "task",
        Mesh = "mesh",
        RayGeneration = "rgen" | "raygen",
        Intersection = "rint" | "intersect",
        AnyHit = "rahit" | "anyhit",
        ClosestHit = "rchit" | "closest",
        Miss = "rmiss" | "miss",
        Callable = "rcall" | "callable",
    }
}

named! {
    /// A Vulkan version with the newest SPIR-V that it takes, or a SPIR-V version alone.
    TargetEnv, "target environment" {
        Vulkan1_0 = "vulkan1.0" | "vulkan",
        Vulkan1_1 = "vulkan1.1",
        Vulkan1_1Spirv1_4 = "vulkan1.1spv1.4",
        Vulkan1_2 = "vulkan1.2",
        Vulkan1_3 = "vulkan1.3",
        Vulkan1_4 = "vulkan1.4",
        Spirv1_0 = "spv1.0",
        Spirv1_1 = "spv1.1",
        Spirv1_2 = "spv1.2",
        Spirv1_3 = "spv1.3",
        Spirv1_4 = "spv1.4",
        Spirv1_5 = "spv1.5",
        Spirv1_6 = "spv1.6",
    }
}

impl TargetEnv {
    /// The minor versions of Vulkan and of SPIR-V. A SPIR-V version alone stands with the oldest Vulkan that takes it.
    pub fn minor_versions(self) -> (u8, u8) {
        match self {
            Self::Vulkan1_0 | Self::Spirv1_0 => (0, 0),
            Self::Spirv1_1 => (1, 1),
            Self::Spirv1_2 => (1, 2),
            Self::Vulkan1_1 | Self::Spirv1_3 => (1, 3),
            Self::Vulkan1_1Spirv1_4 | Self::Spirv1_4 => (1, 4),
            Self::Vulkan1_2 | Self::Spirv1_5 => (2, 5),
            Self::Vulkan1_3 | Self::Spirv1_6 => (3, 6),
            Self::Vulkan1_4 => (4, 6),
        }
    }

    /// Vulkan 1.1, or 1.2 for the mesh and ray stages, which need SPIR-V 1.4.
    pub fn default_for(stage: Stage) -> Self {
        if stage > Stage::Compute { Self::Vulkan1_2 } else { Self::Vulkan1_1 }
    }
}

/// How much debug information a source is compiled with. Names are always kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugInfo {
    /// Names only.
    #[default]
    None,
    /// `OpLine`.
    Lines,
    /// NonSemantic.Shader.DebugInfo with the source text. WGSL gets `OpLine`.
    NonSemantic,
}

/// Options of [`compile`](super::compile). Start from `SourceOptions::default()` and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SourceOptions {
    /// The language of a text, in place of what its name and content tell. A SPIR-V binary is always known as one.
    pub language: Option<Language>,
    /// The stage of GLSL and HLSL, in place of what name and content tell. Of WGSL, only this stage's entry points.
    pub stage: Option<Stage>,
    /// HLSL's entry function (default `main`), the name that GLSL's `main` gets, or the one WGSL entry point to keep.
    pub entry: Option<String>,
    /// The environment; by default [`TargetEnv::default_for`] the stage, or assembly's `; Version:` comment.
    pub target_env: Option<TargetEnv>,
    /// Where `#include` looks, after the including file's folder.
    pub include_dirs: Vec<PathBuf>,
    /// Macros with their values. For WGSL, the values of overrides.
    pub defines: Vec<(String, String)>,
    /// The debug information.
    pub debug: DebugInfo,
    /// Gives GLSL or HLSL with its macros and includes put in, as the text of a result that has no words.
    #[doc(hidden)]
    pub only_preprocesses: bool,
}
