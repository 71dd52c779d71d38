//! AmberScript, the language of the Vulkan conformance tests: text in, a [`Job`] and its expectations out.
//!
//! `parse` reads the text into the declarations of `ast`, `lower` makes a job of those, and `expect` judges a run.
//! `write` goes the other way.

mod ast;
mod expect;
mod lexer;
mod lower;
mod parse;
mod types;
mod write;

use std::collections::{BTreeMap, HashMap, hash_map};

use serde::{Deserialize, Serialize};

use crate::job::StageKind;
use crate::{Error, Executor, Job};
use expect::Expectation;
#[doc(hidden)]
pub use write::write;

/// The largest script, in bytes.
pub const MAX_SCRIPT_SIZE: usize = 64 << 20;

/// What is wrong at a line of a script: bad input from [`Script::load`], an unmet `EXPECT` from [`Script::run`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct Problem {
    /// The line, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
}

/// What a shader is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// GLSL.
    Glsl,
    /// HLSL, with its entry point named `main`.
    Hlsl,
    /// SPIR-V assembly.
    Assembly,
    /// A SPIR-V binary.
    Binary,
}

/// A shader of a script, for [`Host::compile`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// Its name in the script.
    pub name: String,
    /// Its stage, unless it is a `multi` shader.
    pub stage: Option<StageKind>,
    /// Its language.
    pub language: Language,
    /// Its `TARGET_ENV`, as given or implied.
    pub target_env: Option<String>,
    /// Its text or binary.
    pub bytes: Vec<u8>,
    /// Where that came from.
    pub origin: Origin,
}

/// Where a shader's text stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// In the script, after this line.
    Inline(usize),
    /// In a file.
    File(String),
    /// In a `VIRTUAL_FILE`.
    VirtualFile(String),
}

/// What a script needs from outside: files, and a compiler. An error is a message for the user.
pub trait Host {
    /// Reads a file that the script names, unless it has more than `limit` bytes.
    fn read(&mut self, name: &str, limit: u64) -> Result<Vec<u8>, String>;

    /// Reads a PNG file that the script names: its width and height, and its pixels as 8-bit RGBA.
    fn read_png(&mut self, name: &str) -> Result<([u32; 2], Vec<u8>), String>;

    /// Compiles a shader to a valid module, then runs the spirv-opt `passes` of its `SHADER_OPTIMIZATION`. Includes
    /// look among `virtual_files` first; their paths are relative and stay below their folder.
    fn compile(
        &mut self,
        source: &Source,
        passes: &[String],
        virtual_files: &BTreeMap<String, String>,
    ) -> Result<Vec<u32>, String>;

    /// The bytes that a script's buffers, images and other declarations may take together.
    fn memory_limit(&self) -> u64 {
        1 << 30
    }
}

/// A script, ready for a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Script {
    /// Its work. The shaders may be replaced by optimized ones.
    pub job: Job,
    /// What is wrong with it, but is let through as Amber lets it through.
    pub warnings: Vec<Problem>,
    /// What must hold at each checkpoint of the job.
    checkpoints: Vec<Vec<Expectation>>,
}

impl Script {
    /// Parses a script, compiles its shaders, and checks all that does not depend on the device.
    pub fn load(text: &str, host: &mut dyn Host) -> Result<Script, Problem> {
        if text.len() > MAX_SCRIPT_SIZE {
            return Err(Problem {
                line: 1,
                message: format!("a script may have at most {} MiB", MAX_SCRIPT_SIZE >> 20),
            });
        }
        lower::lower(parse::parse(text, host)?, host)
    }

    /// How many `EXPECT` lines it has.
    pub fn expectations(&self) -> usize {
        self.checkpoints
            .iter()
            .flatten()
            .map(|expectation| expectation.line)
            .collect::<std::collections::HashSet<_>>()
            .len()
    }

    /// Runs the script, and returns each `EXPECT` that was not met, once, by line.
    pub fn run(&self, executor: &(impl Executor + ?Sized)) -> Result<Vec<Problem>, Error> {
        let mut unmet = BTreeMap::new();
        executor.prepare(&self.job)?.run_checked(&mut |checkpoint, state| {
            let mut contents = HashMap::new();
            for expectation in self.checkpoints.get(checkpoint).into_iter().flatten() {
                for resource in expectation.resources() {
                    if let hash_map::Entry::Vacant(entry) = contents.entry(resource) {
                        entry.insert(state.read(resource)?);
                    }
                }
                if let Err(message) = expectation.check(&contents) {
                    unmet.entry(expectation.line).or_insert(message);
                }
            }
            Ok(())
        })?;
        Ok(unmet.into_iter().map(|(line, message)| Problem { line, message }).collect())
    }
}
