//! GLSL and HLSL, through glslang.

use std::ffi::CString;
use std::path::{Path, PathBuf};

use spvhone_glslang::{self as native, SpirvVersion, VulkanVersion};

use super::{
    Compiled, DebugInfo, Error, Language, MAX_SOURCE_SIZE, SourceOptions, Stage, TargetEnv, detect, nesting, registers,
};

const MAX_INCLUDE_DEPTH: usize = 64;

pub fn compile(name: &Path, text: &str, language: Language, options: &SourceOptions) -> Result<Compiled, Error> {
    nesting::check(name, text)?;
    let stage = detect::stage(name, text, options)?;
    let hlsl = language == Language::Hlsl;
    let (vulkan, spirv) = versions(options.target_env.unwrap_or(TargetEnv::default_for(stage)));
    let c_string = |text: &str| CString::new(text).map_err(|_| Error::input(name, "an option has a NUL character"));
    let has_includes = text.lines().any(|line| directive(line, "include"));
    let prepared = if has_includes { enable_includes(name, text, hlsl) } else { text.to_owned() };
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
    let mut files = Files { main: name, dirs: &options.include_dirs, read: Vec::new(), size: 0, failure: None };
    let result = native::compile(&request, has_includes.then_some(&mut files));
    if let Some(failure) = files.failure {
        return Err(failure);
    }
    let (words, log) = result.map_err(|log| {
        let hint = if hlsl && log.contains("Entry point not found") { "; name it with --entry" } else { "" };
        Error::Input(messages(name, &log).join("\n") + hint)
    })?;
    let mut compiled =
        Compiled { includes: files.read, warnings: messages(name, &log), ..Compiled::new(words, language) };
    if hlsl {
        registers::lay_out_counters(&mut compiled.words);
    }
    if hlsl && !text.contains("vk::binding") {
        let moves = registers::separate(&mut compiled.words);
        compiled.warnings.extend(moves.iter().map(|message| format!("{}: {message}", name.display())));
    }
    Ok(compiled)
}

fn directive(line: &str, name: &str) -> bool {
    line.trim_start().strip_prefix('#').is_some_and(|rest| rest.trim_start().starts_with(name))
}

/// A path as a `#line` directive can quote it.
fn line_name(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/").replace(['"', '\n'], "_")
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

/// Resolves includes on the file system. The first failure ends the compilation.
struct Files<'a> {
    main: &'a Path,
    dirs: &'a [PathBuf],
    read: Vec<PathBuf>,
    size: usize,
    failure: Option<Error>,
}

impl Files<'_> {
    fn load(&mut self, name: &str, from: &Path, quoted: bool, depth: usize) -> Result<(String, String), Error> {
        if depth > MAX_INCLUDE_DEPTH {
            let cause =
                format!("includes nest deeper than {MAX_INCLUDE_DEPTH}; does \"{name}\" lack an include guard?");
            return Err(Error::input(from, cause));
        }
        let beside = from.parent().filter(|_| quoted);
        let mut candidates = beside.into_iter().chain(self.dirs.iter().map(PathBuf::as_path)).map(|dir| dir.join(name));
        let Some(path) = candidates.find(|path| path.is_file()) else {
            return Err(Error::input(from, format!("cannot find the include \"{name}\"; add its folder with -I")));
        };
        let text = super::decode(&path, &super::read_file(&path)?)?;
        nesting::check(&path, &text)?;
        // Counting a floor for each file bounds the number of includes too.
        self.size += text.len().max(1024);
        if self.size > 4 * MAX_SOURCE_SIZE {
            return Err(Error::input(self.main, format!("the includes come to over {} MiB", MAX_SOURCE_SIZE >> 18)));
        }
        let name = line_name(&path);
        if !self.read.contains(&path) {
            self.read.push(path);
        } else if text.lines().any(|line| directive(line, "pragma once")) {
            return Ok((name, "\n".into()));
        }
        // glslang would warn that it does not implement the pragma.
        Ok((name, text.replacen("#pragma once", "", 1)))
    }
}

impl native::Includer for Files<'_> {
    fn include(&mut self, name: &str, from: &str, quoted: bool, depth: usize) -> Option<(CString, CString)> {
        if self.failure.is_some() {
            return None;
        }
        let from = if from.is_empty() { self.main } else { Path::new(from) };
        let (name, text) = self.load(name, from, quoted, depth).map_err(|error| self.failure = Some(error)).ok()?;
        CString::new(name).ok().zip(CString::new(text).ok())
    }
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
