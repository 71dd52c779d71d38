//! The first stop: files become valid modules and scripts. Invalid SPIR-V must never reach a driver.

pub(crate) mod capture;
mod host;
pub(crate) mod isolated;
pub(crate) mod lines;
pub(crate) mod png;
pub(crate) mod script;

use std::path::Path;

use spirv::Op;
use spvhone_frontend::{self as frontend, SourceOptions, Validation};
use spvhone_job::Shader;
use spvhone_job::reflect::{self, ExecutionModel};

use crate::Error;

/// Compiles and validates a file.
pub(crate) fn load(path: &Path, options: &SourceOptions) -> Result<(frontend::Compiled, Shader), Error> {
    let compiled = frontend::compile_file(path, options)?;
    let words = compiled.valid_words(&Validation::permissive()).map_err(|error| in_file(path, error.into()))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok((compiled, Shader { name, words }))
}

/// The shader with the lines of its source, if it has one.
pub(crate) fn lined(
    path: &Path,
    options: &SourceOptions,
    compiled: &frontend::Compiled,
    shader: &Shader,
) -> Option<lines::Lined> {
    let again =
        compiled.text.as_ref().and_then(|_| lines::again(options, |options| frontend::compile_file(path, options)))?;
    Some([shader.words.clone(), again])
}

/// The entry point that was named, or else the only one that can run alone: a WGSL file often has a vertex shader too.
pub(crate) fn entry(shader: &Shader, options: &SourceOptions) -> Option<String> {
    let mut all = reflect::entry_points(&shader.words).unwrap_or_default();
    all.retain(|(_, stage)| matches!(stage, ExecutionModel::GLCompute | ExecutionModel::Fragment));
    options.entry.clone().or(all.pop().filter(|_| all.is_empty()).map(|(name, _)| name))
}

pub(crate) fn in_file(path: &Path, error: Error) -> Error {
    match error {
        Error::Input(cause) => Error::Input(format!("{}: {cause}", path.display())),
        other => other,
    }
}

/// What modules are held to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Rules {
    #[default]
    Vulkan,
    /// SPIR-V's own, with variables anywhere in a function. Applications ship such modules, and drivers take them.
    Spirv,
}

impl Rules {
    /// Why a module is not valid, if it is not.
    pub fn broken_by(self, words: &[u32]) -> Result<Option<String>, Error> {
        let mut validation = Validation::permissive();
        validation.target_env = (self == Rules::Spirv).then_some(frontend::TargetEnv::Spirv1_6);
        let ordered = (self == Rules::Spirv).then(|| with_variables_first(words)).flatten();
        match frontend::validate(ordered.as_deref().unwrap_or(words), &validation) {
            Err(frontend::Error::Input(problem)) => Ok(Some(problem)),
            checked => Ok(checked.map(|()| None)?),
        }
    }
}

/// The same words, with each function's variables straight after its first label.
fn with_variables_first(words: &[u32]) -> Option<Vec<u32>> {
    let (mut placed, mut code, mut is_inside) = (words.get(..5)?.to_vec(), Vec::new(), false);
    for (op, operands) in spvhone_job::words::instructions(words) {
        let whole = &words[placed.len() + code.len()..][..=operands.len()];
        if is_inside && op != Some(Op::Variable) { &mut code } else { &mut placed }.extend(whole);
        is_inside |= op == Some(Op::Label);
        if op == Some(Op::FunctionEnd) {
            placed.append(&mut code);
            is_inside = false;
        }
    }
    // A module that is cut off is judged as it is.
    (placed.len() == words.len()).then_some(placed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_application_may_declare_a_variable_late_and_break_no_other_rule() {
        let broken = |code: &str| {
            let text = format!(
                r#"OpCapability Shader
                OpMemoryModel Logical GLSL450
                OpEntryPoint GLCompute %main "main"
                OpExecutionMode %main LocalSize 1 1 1
                %void = OpTypeVoid
                %signature = OpTypeFunction %void
                %uint = OpTypeInt 32 0
                %pointer = OpTypePointer Function %uint
                %main = OpFunction %void None %signature
                %first = OpLabel
                OpBranch %second
                %second = OpLabel
                %late = OpVariable %pointer Function
                {code}
                OpReturn
                OpFunctionEnd"#
            );
            let words = frontend::compile("a.spvasm".as_ref(), text.as_bytes(), &Default::default()).unwrap().words;
            [Rules::Vulkan, Rules::Spirv].map(|rules| rules.broken_by(&words).unwrap().is_some())
        };
        assert_eq!(broken("%read = OpLoad %uint %late"), [true, false]);
        assert_eq!(broken("OpStore %late %late"), [true, true]);
    }
}
