//! WGSL, through naga.

use std::path::Path;

use naga::back::{PipelineConstants, pipeline_constants, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{ValidationFlags, Validator};

use super::{Compiled, DebugInfo, Error, Language, SourceOptions, Stage, TargetEnv};

pub fn compile(name: &Path, text: &str, options: &SourceOptions) -> Result<Compiled, Error> {
    let file_name = &name.to_string_lossy();
    super::nesting::check(name, text)?;
    // A report quotes whole lines, and a minified source is one line.
    let located = |report: String| {
        let lines = report.trim_start_matches("error: ").trim_end().lines();
        Error::Input(lines.map(|line| format!("{line:.400}")).collect::<Vec<_>>().join("\n"))
    };
    let mut module =
        naga::front::wgsl::parse_str(text).map_err(|error| located(error.emit_to_string_with_path(text, file_name)))?;
    select_entry_points(&mut module, options).map_err(|cause| Error::input(name, cause))?;
    let info = Validator::new(ValidationFlags::all(), spv::supported_capabilities())
        .validate(&module)
        .map_err(|error| located(error.emit_to_string_with_path(text, file_name)))?;
    let values = overrides(&module, options).map_err(|cause| Error::input(name, cause))?;
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &values)
        .map_err(|error| Error::input(name, format!("{error}; -D NAME=VALUE sets an override")))?;

    let last_stage = module.entry_points.iter().map(|entry| stage(entry.stage)).max().unwrap_or(Stage::Compute);
    let env = options.target_env.unwrap_or(TargetEnv::default_for(last_stage));
    let restrict = BoundsCheckPolicy::Restrict;
    // Every field is set, as naga's defaults differ between debug and release builds. The checks are those that WGSL
    // promises; Y is not flipped.
    let writer = spv::Options {
        lang_version: (1, env.minor_versions().1),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::CLAMP_FRAG_DEPTH,
        fake_missing_bindings: true,
        binding_map: spv::BindingMap::default(),
        capabilities: None,
        bounds_check_policies: BoundsCheckPolicies {
            index: restrict,
            buffer: restrict,
            image_load: restrict,
            binding_array: BoundsCheckPolicy::Unchecked,
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
        force_loop_bounding: true,
        ray_query_initialization_tracking: true,
        trace_ray_argument_validation: true,
        use_storage_input_output_16: true,
        debug_info: (options.debug != DebugInfo::None).then_some(spv::DebugInfo {
            source_code: text,
            file_name,
            language: spv::SourceLanguage::WGSL,
        }),
        task_dispatch_limits: None,
        mesh_shader_primitive_indices_clamp: true,
        emit_int_div_checks: true,
    };
    let words = spv::write_vec(&module, &info, &writer, None).map_err(|error| Error::input(name, error))?;
    let words =
        super::unlayout::apply(&words).map_err(|cause| Error::Tool(format!("{file_name}: naga's output: {cause}")))?;
    Ok(Compiled::new(words, Language::Wgsl))
}

fn select_entry_points(module: &mut naga::Module, options: &SourceOptions) -> Result<(), String> {
    let all: Vec<_> =
        module.entry_points.iter().map(|entry| format!("{} ({})", entry.name, stage(entry.stage))).collect();
    module.entry_points.retain(|entry| {
        options.entry.as_ref().is_none_or(|name| *name == entry.name)
            && options.stage.is_none_or(|wanted| wanted == stage(entry.stage))
    });
    match (module.entry_points.is_empty(), all.is_empty()) {
        (false, _) => Ok(()),
        (true, true) => Err("there is no entry point; mark one with @compute, @vertex or @fragment".into()),
        (true, false) => Err(format!("no entry point matches --entry and --stage; the shader has {}", all.join(", "))),
    }
}

/// The defines that name overrides, keyed as naga wants: by `@id` where there is one.
fn overrides(module: &naga::Module, options: &SourceOptions) -> Result<PipelineConstants, String> {
    let mut values = PipelineConstants::default();
    for (name, value) in &options.defines {
        let Some((_, found)) = module.overrides.iter().find(|(_, found)| found.name.as_ref() == Some(name)) else {
            continue;
        };
        let number = value.parse::<bool>().map(f64::from).or_else(|_| value.parse());
        let number = number.map_err(|_| format!("override \"{name}\" needs a number, not \"{value}\""))?;
        values.insert(found.id.map_or_else(|| name.clone(), |id| id.to_string()), number);
    }
    Ok(values)
}

fn stage(stage: naga::ShaderStage) -> Stage {
    match stage {
        naga::ShaderStage::Vertex => Stage::Vertex,
        naga::ShaderStage::Fragment => Stage::Fragment,
        naga::ShaderStage::Compute => Stage::Compute,
        naga::ShaderStage::Task => Stage::Task,
        naga::ShaderStage::Mesh => Stage::Mesh,
        naga::ShaderStage::RayGeneration => Stage::RayGeneration,
        naga::ShaderStage::Miss => Stage::Miss,
        naga::ShaderStage::AnyHit => Stage::AnyHit,
        naga::ShaderStage::ClosestHit => Stage::ClosestHit,
    }
}
