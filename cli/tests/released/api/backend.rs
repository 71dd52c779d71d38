//! `spvhone-backend`.

use std::path::Path;
use std::path::PathBuf;
use std::time::Duration;

use spvhone_backend as backend;

use super::*;

fn items() {
    let _: bool = backend::frontend::is_shader_file(any::<&Path>());
    item! { backend::frontend::DebugInfo: [Send + Sync + Copy + Debug + Default + Eq]
        _ = [T::None, T::Lines, T::NonSemantic];
    }
    item! { backend::frontend::Language: [Send + Sync + Copy + Debug + Ord + FromStr + Display]
        _ = [T::Spirv, T::Assembly, T::Glsl, T::Hlsl, T::Wgsl];
    }
    item! { backend::frontend::SourceOptions: [Send + Sync + Clone + Debug + Default]
        fields!(T { language: Option<backend::frontend::Language>, stage: Option<backend::frontend::Stage>, entry:
            Option<String>, target_env: Option<backend::frontend::TargetEnv>, include_dirs: Vec<PathBuf>, defines:
            Vec<(String, String)>, debug: backend::frontend::DebugInfo });
    }
    item! { backend::frontend::Stage: [Send + Sync + Copy + Debug + Ord + FromStr + Display]
        _ = [T::Vertex, T::TessellationControl, T::TessellationEvaluation, T::Geometry, T::Fragment, T::Compute,
            T::Task, T::Mesh, T::RayGeneration, T::Intersection, T::AnyHit, T::ClosestHit, T::Miss, T::Callable];
    }
    item! { backend::frontend::TargetEnv: [Send + Sync + Copy + Debug + Ord + FromStr + Display]
        _ = [T::Vulkan1_0, T::Vulkan1_1, T::Vulkan1_1Spirv1_4, T::Vulkan1_2, T::Vulkan1_3, T::Vulkan1_4, T::Spirv1_0,
            T::Spirv1_1, T::Spirv1_2, T::Spirv1_3, T::Spirv1_4, T::Spirv1_5, T::Spirv1_6];
        let _: (u8, u8) = T::minor_versions(any::<T>());
        let _: T = T::default_for(any::<backend::frontend::Stage>());
    }
    item! { backend::frontend::Peer: [Send + Sync + Copy + Debug + Eq]
        _ = [T::Speed, T::Size, T::Legalize];
    }
    item! { backend::frontend::Validation: [Send + Sync + Clone + Debug + Default]
        fields!(T { target_env: Option<backend::frontend::TargetEnv>, relax_block_layout: bool,
            uniform_buffer_standard_layout: bool, scalar_block_layout: bool, skip_block_layout: bool,
            relax_logical_pointer: bool, relax_struct_store: bool, before_hlsl_legalization: bool });
        let _: T = T::permissive();
    }
    let _: Result<String, backend::frontend::Error> = backend::frontend::disassemble(any::<&[u32]>());
    let _: Result<Vec<u32>, backend::frontend::Error> =
        backend::frontend::spirv_opt(any::<&[u32]>(), any::<backend::frontend::Peer>());
    let _: Result<(), backend::frontend::Error> =
        backend::frontend::validate(any::<&[u32]>(), any::<&backend::frontend::Validation>());
    let _: usize = backend::frontend::MAX_FILE_SIZE;
    item! { backend::frontend::Error: [Send + Sync + Clone + Eq + Error]
        _ = [T::Input(any::<String>()), T::Tool(any::<String>())];
    }
    item! { backend::frontend::Compiled: [Send + Sync + Clone + Debug]
        fields!(T { words: Vec<u32>, language: backend::frontend::Language, text: Option<String>, includes:
            Vec<PathBuf>, warnings: Vec<String> });
        let _: bool = T::may_need_legalization(any::<&T>());
        let _: Result<Vec<u32>, backend::frontend::Error> = T::valid_words(any::<&T>(),
            any::<&backend::frontend::Validation>());
    }
    let _: Result<backend::frontend::Compiled, backend::frontend::Error> =
        backend::frontend::compile_file(any::<&Path>(), any::<&backend::frontend::SourceOptions>());
    let _: Result<backend::frontend::Compiled, backend::frontend::Error> =
        backend::frontend::compile(any::<&Path>(), any::<&[u8]>(), any::<&backend::frontend::SourceOptions>());
    item! { backend::Error: [Send + Sync + Clone + Eq + Error]
        _ = [T::Invalid(any::<String>()), T::Usage(any::<String>()), T::Unsupported(any::<String>()),
            T::Internal(any::<String>())];
    }
    item! { backend::Level: [Send + Sync + Copy + Debug + Default + Eq]
        _ = [T::Speed, T::Size, T::Legalize];
    }
    item! { backend::Options: [Send + Sync + Clone + Debug + Default]
        fields!(T { level: backend::Level, target: backend::TargetKind, passes: Option<Vec<String>>, without:
            Vec<String>, pass_limit: Option<usize>, strict: bool, remarks: bool, time_passes: bool, print_after:
            Vec<String>, print_ir: bool, opengl_safe_loops: bool, fast_math: bool, assume_no_alias: bool,
            assume_robust_access: bool, spec_constants: Vec<(u32, String)>, spec_defaults: Vec<(u32, String)>,
            freeze_spec_constants: bool, push_constants: Vec<(String, String)>, strip_debug: bool, strip_nonsemantic:
            bool, strip_reflect: bool, remove_unused_bindings: bool, tuning: Vec<(String, u32)> });
    }
    item! { backend::TargetKind: [Send + Sync + Default + Copy + Debug + Ord + FromStr + Display]
        _ = [T::Generic, T::Cpu, T::Amd, T::Nvidia];
    }
    let _: Vec<&'static str> = backend::pass_names();
    item! { backend::Optimized: [Send + Sync + Clone + Debug + Default]
        fields!(T { words: Vec<u32>, warnings: Vec<String>, remarks: Vec<backend::Remark>, runs: Vec<backend::PassRun>,
            ir: Option<String> });
    }
    item! { backend::PassRun: [Send + Sync + Clone + Debug]
        fields!(T { name: &'static str, changed: bool, time: Duration, ir: Option<String> });
    }
    item! { backend::Remark: [Send + Sync + Clone + Debug + Eq]
        fields!(T { pass: &'static str, place: Option<(String, u32)>, message: String });
    }
    item! { backend::Shader: [Send + Sync + Clone]
        let _: Result<T, backend::Error> = T::parse(any::<&[u32]>());
        let _: Result<backend::Optimized, backend::Error> = T::optimize(any::<&T>(), any::<&backend::Options>());
    }
    let _: Result<backend::Optimized, backend::Error> = backend::optimize(any::<&[u32]>(), any::<&backend::Options>());
    item! { backend::Knob: [Send + Sync + Copy + Debug]
        fields!(T { name: &'static str, values: &'static [u32] });
    }
    let _: &'static [backend::Knob] = backend::knobs();

    let _: Result<backend::frontend::Compiled, _> = backend::frontend::compile_reader(any(), std::io::empty(), any());
}
