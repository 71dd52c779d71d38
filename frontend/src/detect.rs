//! Tells language and stage from a file's name and content.

use std::path::Path;

use super::tokens::tokens;
use super::{Error, Language, SourceOptions, Stage};

/// The dot-separated parts of a file name after the first, last first, in lower case.
fn extensions(name: &Path) -> Vec<String> {
    let name = name.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut parts: Vec<_> = name.split('.').skip(1).map(str::to_owned).collect();
    parts.reverse();
    parts
}

/// As [`is_shader_file_for`], with no entry point named.
pub fn is_shader_file(path: &Path) -> bool {
    is_shader_file_for(path, &SourceOptions::default())
}

/// Whether a file in a folder is a shader: its name ends in a language or in one of glslang's stage names, and it is
/// no header, as `common.glsl` and `common.hlsl` are unless they have an entry point or a `#version`. One that cannot
/// be read counts as a shader, so that compiling it says why.
pub fn is_shader_file_for(path: &Path, options: &SourceOptions) -> bool {
    let extensions = extensions(path);
    let Some(last) = extensions.first() else { return false };
    match last.as_str() {
        "spv" | "spvasm" | "wgsl" => true,
        "glsl" | "hlsl" => {
            let text = || crate::file::read_file(path).and_then(|bytes| crate::text::decode(path, &bytes));
            extensions.iter().any(|part| part.parse::<Stage>().is_ok())
                || text().map_or(true, |text| has_entry(&text, last == "hlsl", options))
        }
        _ => last.parse::<Stage>().is_ok_and(|stage| stage.to_string() == *last),
    }
}

fn has_entry(text: &str, is_hlsl: bool, options: &SourceOptions) -> bool {
    let words: Vec<&str> = tokens(text).map(|(token, _)| token).collect();
    let is_entry = |name: &str| {
        let ends_with = |ending| name.to_ascii_lowercase().ends_with(ending);
        options.entry.as_deref() == Some(name) || (ends_with("main") && !ends_with("domain"))
    };
    words.windows(3).any(|words| match *words {
        ["#", "version", _] | ["void", "main", "("] => true,
        [ty, name, "("] if is_hlsl => {
            (is_entry(name) && ty.starts_with(|c: char| c.is_alphabetic() || "_>".contains(c)))
                || (ty == "[" && ["numthreads", "shader"].iter().any(|word| name.eq_ignore_ascii_case(word)))
        }
        [")", ":", semantic] => is_hlsl && semantic.to_ascii_uppercase().starts_with("SV_"),
        _ => false,
    })
}

/// The byte order, if the bytes start with SPIR-V's magic number.
pub fn is_big_endian(bytes: &[u8]) -> Option<bool> {
    let first = u32::from_be_bytes(*bytes.first_chunk()?);
    [first, first.swap_bytes()].contains(&spirv::MAGIC_NUMBER).then_some(first == spirv::MAGIC_NUMBER)
}

pub fn language(name: &Path, bytes: &[u8], options: &SourceOptions) -> Result<Language, Error> {
    if is_big_endian(bytes).is_some() {
        return Ok(Language::Spirv);
    }
    if bytes.trim_ascii().is_empty() {
        return Err(Error::input(name, "the file is empty"));
    }
    let extensions = extensions(name);
    // In `x.asm.frag` and `x.hlsl.comp` the language comes before the stage; `x.spv.frag` is no binary.
    let by_name = extensions
        .iter()
        .enumerate()
        .find_map(|(index, part)| part.parse().ok().filter(|&language| index == 0 || language != Language::Spirv));
    if let Some(language) = options.language.or(by_name) {
        return Ok(language);
    }
    let text = crate::text::decode(name, bytes)?;
    let has_line = |start| text.lines().any(|line| line.trim_start().starts_with(start));
    if text.lines().any(|line| crate::text::directive(line, "version")) {
        Ok(Language::Glsl)
    } else if has_line("OpMemoryModel") {
        Ok(Language::Assembly)
    } else if ["[numthreads", "[shader(", "SV_", "float2", "float3", "float4"].iter().any(|word| text.contains(word)) {
        Ok(Language::Hlsl)
    } else if options.stage.is_some() || extensions.iter().any(|part| part.parse::<Stage>().is_ok()) {
        Ok(Language::Glsl)
    } else {
        Err(Error::input(name, "cannot tell the language; give --language spv, spvasm, glsl, hlsl or wgsl"))
    }
}

/// The stage of GLSL or HLSL: the option, then glslc's pragma, then the name, then a workgroup size.
#[cfg(feature = "glslang")]
pub fn stage(name: &Path, text: &str, options: &SourceOptions) -> Result<Stage, Error> {
    let pragma = || {
        text.lines().find_map(|line| {
            let call = line.trim().strip_prefix("#pragma")?.trim().strip_prefix("shader_stage")?;
            call.split(['(', ')']).nth(1)?.trim().parse().ok()
        })
    };
    let is_kernel = || {
        ["local_size_x", "numthreads"].iter().any(|word| text.contains(word))
            && !["_mesh_shader", "outputtopology", "DispatchMesh"].iter().any(|word| text.contains(word))
    };
    (options.stage.or_else(pragma))
        .or_else(|| extensions(name).iter().find_map(|part| part.parse().ok()))
        .or_else(|| is_kernel().then_some(Stage::Compute))
        .ok_or_else(|| Error::input(name, "cannot tell the stage; give --stage, or a name like blur.frag.glsl"))
}
