//! What a script needs from outside: files, and compilers.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::process::Command;

use spvhone_frontend::{self as frontend, SourceOptions, Stage, TargetEnv, Validation};
use spvhone_job::StageKind;
use spvhone_job::amber::{Host, Language, Origin, Source};
use tempfile::TempDir;

use super::lines::{self, Lined};

pub(super) struct Files<'a> {
    script: &'a Path,
    folder: &'a Path,
    /// Each shader with its lines, if those are wanted.
    pub lined: Option<Vec<Lined>>,
    /// The script's virtual files on disk, where `#include` can find them.
    virtual_folder: Option<TempDir>,
    /// Whether a failure was the machine's fault and not the script's.
    pub tool_failed: bool,
}

impl<'a> Files<'a> {
    pub fn beside(script: &'a Path) -> Self {
        Files {
            script,
            lined: None,
            folder: script.parent().unwrap_or(Path::new("")),
            virtual_folder: None,
            tool_failed: false,
        }
    }

    fn module(&mut self, source: &Source, passes: &[String]) -> Result<Vec<u32>, frontend::Error> {
        let mut options = SourceOptions::default();
        options.language = Some(match source.language {
            Language::Glsl => frontend::Language::Glsl,
            Language::Hlsl => frontend::Language::Hlsl,
            Language::Assembly => frontend::Language::Assembly,
            _ => frontend::Language::Spirv,
        });
        options.stage = source.stage.map(|stage| match stage {
            StageKind::Vertex => Stage::Vertex,
            StageKind::TessellationControl => Stage::TessellationControl,
            StageKind::TessellationEvaluation => Stage::TessellationEvaluation,
            StageKind::Geometry => Stage::Geometry,
            StageKind::Fragment => Stage::Fragment,
            _ => Stage::Compute,
        });
        let env = source.target_env.as_deref().map(str::parse::<TargetEnv>);
        options.target_env = env.transpose().map_err(frontend::Error::Input)?;

        let virtual_folder = self.virtual_folder.as_ref().map(TempDir::path);
        options.include_dirs = virtual_folder.into_iter().chain([self.folder]).map(Path::to_owned).collect();
        let name = match &source.origin {
            Origin::Inline(_) => virtual_folder.unwrap_or(self.folder).join(INLINE_NAME),
            Origin::File(file) => self.folder.join(file),
            Origin::VirtualFile(file) => virtual_folder.unwrap_or(self.folder).join(file),
        };
        let words = frontend::compile(&name, &source.bytes, &options)
            .and_then(|compiled| compiled.valid_words(&Validation::permissive()))
            .map_err(|error| match error {
                frontend::Error::Input(message) => {
                    frontend::Error::Input(self.in_script_terms(&message, &name, source))
                }
                other => other,
            })?;
        if let Some(all) = self.lined.as_mut().filter(|_| matches!(source.language, Language::Glsl | Language::Hlsl)) {
            let again = lines::again(&options, |options| frontend::compile(&name, &source.bytes, options));
            all.extend(again.map(|again| match &source.origin {
                Origin::Inline(start) => [words.clone(), lines::moved(&again, &name, self.script, *start as u32)],
                Origin::VirtualFile(file) => [words.clone(), lines::moved(&again, &name, file.as_ref(), 0)],
                Origin::File(_) => [words.clone(), again],
            }));
        }
        if passes.is_empty() { Ok(words) } else { spirv_opt(&words, passes) }
    }

    /// A compiler's message, with the script's lines for an inline shader and without our temporary folder.
    fn in_script_terms(&self, message: &str, name: &Path, source: &Source) -> String {
        let prefix = format!("{}:", name.display());
        let hidden = self.virtual_folder.as_ref().map(|folder| format!("{}/", folder.path().display()));
        let lines = message.lines().map(|line| match (line.strip_prefix(&prefix), &source.origin) {
            (Some(rest), Origin::Inline(start)) => {
                let place = rest.split_once(':').and_then(|(line, text)| Some((line.parse::<usize>().ok()?, text)));
                place.map_or(rest.trim_start().into(), |(line, text)| format!("line {}:{text}", start + line))
            }
            _ => hidden.as_ref().map_or(line.into(), |hidden| line.replace(hidden, "")),
        });
        lines.collect::<Vec<String>>().join("\n")
    }
}

/// What an inline shader is called while it is compiled. No `#include` names this.
const INLINE_NAME: &str = "(shader)";

impl Host for Files<'_> {
    fn read(&mut self, name: &str, limit: u64) -> Result<Vec<u8>, String> {
        spvhone_job::store::read(&self.folder.join(name), limit).map_err(|cause| format!("{name}: {cause}"))
    }

    fn read_png(&mut self, name: &str) -> Result<([u32; 2], Vec<u8>), String> {
        super::png::read_rgba8(&self.folder.join(name)).map_err(|cause| format!("{name}: {cause}"))
    }

    fn compile(
        &mut self,
        source: &Source,
        passes: &[String],
        virtual_files: &BTreeMap<String, String>,
    ) -> Result<Vec<u32>, String> {
        if self.virtual_folder.is_none() && !virtual_files.is_empty() {
            let folder =
                write_all(virtual_files).map_err(|error| format!("cannot store the virtual files: {error}"))?;
            self.virtual_folder = Some(folder);
        }
        self.module(source, passes).map_err(|error| {
            self.tool_failed = !matches!(error, frontend::Error::Input(_));
            format!("shader {}: {error}", source.name)
        })
    }
}

fn write_all(files: &BTreeMap<String, String>) -> io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    for (name, text) in files {
        let path = folder.path().join(name);
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(path, text)?;
    }
    Ok(folder)
}

/// Runs the passes of a `SHADER_OPTIMIZATION`. They can change what a shader means, as `--graphics-robust-access` does.
fn spirv_opt(words: &[u32], passes: &[String]) -> Result<Vec<u32>, frontend::Error> {
    use frontend::Error::{Input, Tool};
    let flags = passes.iter().map(|pass| match pass.trim_start_matches('-') {
        level @ ("O" | "Os") => Ok(format!("-{level}")),
        // Nothing that could name a file.
        name if name.len() > 2 && name.chars().all(|c| c.is_ascii_alphanumeric() || "-=".contains(c)) => {
            Ok(format!("--{name}"))
        }
        _ => Err(Input(format!("{pass:?} is not a pass of spirv-opt"))),
    });
    let flags = flags.collect::<Result<Vec<_>, _>>()?;
    let broken = |error| Tool(format!("cannot run spirv-opt for SHADER_OPTIMIZATION: {error}"));
    let folder = tempfile::tempdir().map_err(broken)?;
    let file = folder.path().join("module.spv");
    std::fs::write(&file, bytemuck::cast_slice(words)).map_err(broken)?;
    let output = Command::new("spirv-opt")
        .args(flags)
        .arg("--skip-validation")
        .arg(&file)
        .arg("-o")
        .arg(&file)
        .output()
        .map_err(broken)?;
    if !output.status.success() {
        return Err(Input(format!("spirv-opt failed: {}", String::from_utf8_lossy(&output.stderr).trim())));
    }
    frontend::compile_file(&file, &SourceOptions::default())?.valid_words(&Validation::permissive())
}
