//! GLSL and HLSL, through glslang.

use std::ffi::CString;
use std::path::{Path, PathBuf};

use spvhone_glslang::{self as native, SpirvVersion, VulkanVersion};

use super::includes::{Files, line_name, without_pragma_once};
use super::{Compiled, DebugInfo, Error, Language, SourceOptions, Stage, TargetEnv, detect, nesting, registers};
use crate::text::directive;

/// How many errors are shown with their lines, and how much of a line.
const MAX_SHOWN: usize = 10;
const MAX_WIDTH: usize = 200;

pub fn compile(name: &Path, text: &str, language: Language, options: &SourceOptions) -> Result<Compiled, Error> {
    nesting::check(name, text)?;
    let stage = detect::stage(name, text, options)?;
    let hlsl = language == Language::Hlsl;
    let (vulkan, spirv) = versions(options.target_env.unwrap_or(TargetEnv::default_for(stage)));
    let c_string = |text: &str| CString::new(text).map_err(|_| Error::input(name, "an option has a NUL character"));
    let has_includes = text.lines().any(|line| directive(line, "include"));
    let prepared = without_pragma_once(text);
    let prepared = if has_includes { enable_includes(name, &prepared, hlsl) } else { prepared };
    let preamble: String = options.defines.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    let request = native::Request {
        name: &c_string(&line_name(name))?,
        text: &c_string(&prepared)?,
        // With includes, glslang gives places in other files as places in this text, which is invalid.
        original_text: (!has_includes).then_some(text),
        preamble: &c_string(&preamble)?,
        entry: &c_string(options.entry.as_deref().unwrap_or("main"))?,
        hlsl,
        stage: native_stage(stage),
        vulkan,
        spirv,
        lines: options.debug == DebugInfo::Lines,
        non_semantic: options.debug == DebugInfo::NonSemantic,
    };
    let mut files = Files::new(name, &options.include_dirs);
    let result = match options.only_preprocesses {
        true => native::preprocess(&request, &mut files).map(|(text, log)| (Vec::new(), Some(text), log)),
        false => native::compile(&request, has_includes.then_some(&mut files)).map(|(words, log)| (words, None, log)),
    };
    if let Some(failure) = files.failure {
        return Err(failure);
    }
    let (words, preprocessed, log) = result.map_err(|log| {
        let hint = if hlsl && log.contains("Entry point not found") { "; name it with --entry" } else { "" };
        Error::Input(with_lines(messages(name, &log), name, text, &files.read).join("\n") + hint)
    })?;
    let mut compiled =
        Compiled { words, language, text: preprocessed, includes: files.read, warnings: messages(name, &log) };
    if hlsl && !options.only_preprocesses {
        registers::lay_out_counters(&mut compiled.words);
        let moves = registers::separate(&mut compiled.words, files.chooses_bindings || text.contains("vk::binding"));
        compiled.warnings.extend(moves.iter().map(|message| format!("{}: {message}", name.display())));
    }
    Ok(compiled)
}

/// Lets GLSL use `#include` without asking for the extension, as glslc does, and names the main file.
fn enable_includes(name: &Path, text: &str, hlsl: bool) -> String {
    let name = line_name(name);
    if hlsl {
        return format!("#line 1 \"{name}\"\n{text}");
    }
    let mut lines: Vec<_> = text.lines().collect();
    let next = lines.iter().position(|line| directive(line, "version")).map_or(0, |index| index + 1);
    let inserted = format!("#extension GL_GOOGLE_include_directive : enable\n#line {} \"{name}\"", next + 1);
    lines.insert(next, &inserted);
    lines.join("\n") + "\n"
}

/// glslang's log as `file:line: message` lines, without its summaries.
fn messages(name: &Path, log: &str) -> Vec<String> {
    let is_summary = |line: &str| line.contains("compilation terminated") || line.contains("No code generated");
    let lines = log.lines().map(str::trim).filter(|line| !line.is_empty() && !is_summary(line));
    lines
        .map(|line| {
            let line = line.trim_start_matches("ERROR: ").trim_start_matches("WARNING: ");
            let has_place = line.split(':').skip(1).take(2).any(|part| part.parse::<u32>().is_ok());
            match line.strip_prefix("0:") {
                Some(rest) => format!("{}:{rest}", name.display()),
                None if has_place => line.to_owned(),
                None => format!("{}: {line}", name.display()),
            }
        })
        .collect()
}

/// Puts the line of source under the first few messages that name one.
fn with_lines(mut messages: Vec<String>, name: &Path, text: &str, includes: &[PathBuf]) -> Vec<String> {
    let mut latest = String::new();
    for message in messages.iter_mut().take(MAX_SHOWN) {
        let line_in = |path: &Path| {
            let rest =
                [path.display().to_string(), line_name(path)].into_iter().find_map(|file| message.strip_prefix(&file));
            let number: usize = rest?.strip_prefix(':')?.split(':').next()?.parse().ok()?;
            let included = || crate::text::decode(path, &crate::file::read_file(path).ok()?).ok();
            let text = if path == name { text.into() } else { included()? };
            // After such a directive a number may be that of any line.
            let line = text
                .lines()
                .nth(number.checked_sub(1)?)
                .filter(|_| !text.lines().any(|line| directive(line, "line")))?;
            Some(format!("\n{number:5} | {}", String::from_iter(line.trim_end().chars().take(MAX_WIDTH))))
        };
        let shown = [name].into_iter().chain(includes.iter().map(PathBuf::as_path)).find_map(line_in);
        if let Some(shown) = shown.filter(|shown| *shown != latest) {
            *message += &shown;
            latest = shown;
        }
    }
    messages
}

fn versions(env: TargetEnv) -> (VulkanVersion, SpirvVersion) {
    use {SpirvVersion::*, VulkanVersion::*};
    let (vulkan, spirv) = env.minor_versions();
    (
        [Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3, Vulkan1_4][usize::from(vulkan)],
        [SPIRV1_0, SPIRV1_1, SPIRV1_2, SPIRV1_3, SPIRV1_4, SPIRV1_5, SPIRV1_6][usize::from(spirv)],
    )
}

fn native_stage(stage: Stage) -> native::Stage {
    match stage {
        Stage::Vertex => native::Stage::Vertex,
        Stage::TessellationControl => native::Stage::TesselationControl,
        Stage::TessellationEvaluation => native::Stage::TesselationEvaluation,
        Stage::Geometry => native::Stage::Geometry,
        Stage::Fragment => native::Stage::Fragment,
        Stage::Compute => native::Stage::Compute,
        Stage::Task => native::Stage::Task,
        Stage::Mesh => native::Stage::Mesh,
        Stage::RayGeneration => native::Stage::RayGeneration,
        Stage::Intersection => native::Stage::Intersect,
        Stage::AnyHit => native::Stage::AnyHit,
        Stage::ClosestHit => native::Stage::ClosestHit,
        Stage::Miss => native::Stage::Miss,
        Stage::Callable => native::Stage::Callable,
    }
}
