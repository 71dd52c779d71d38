//! A build script that compiles and optimizes every shader in its package's `shaders/`.
//!
//! Copy it to `build.rs`, add `spvhone-backend` to `[build-dependencies]`, and take a module with
//! `include_bytes!(concat!(env!("OUT_DIR"), "/blur.comp.spv"))`. To try it here:
//!
//!     OUT_DIR=target cargo run -p spvhone-backend --example build

use std::path::{Path, PathBuf};

use spvhone_backend::frontend::{self, SourceOptions};
use spvhone_backend::{Options, optimize};

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

fn build(path: &Path, output: &Path) -> Result {
    let compiled = frontend::compile_file(path, &SourceOptions::default())?;
    for include in &compiled.includes {
        println!("cargo::rerun-if-changed={}", include.display());
    }
    let mut options = Options::default();
    options.strip_debug = std::env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let optimized = optimize(&compiled.words, &options).map_err(|error| format!("{}: {error}", path.display()))?;
    for warning in compiled.warnings.iter().chain(&optimized.warnings) {
        println!("cargo::warning={warning}");
    }
    Ok(std::fs::write(output, optimized.words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?)
}

fn main() -> Result {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    println!("cargo::rerun-if-changed=shaders");
    for entry in std::fs::read_dir("shaders")? {
        let entry = entry?;
        if frontend::is_shader_file(&entry.path())
            && let Err(error) = build(&entry.path(), &out.join(entry.file_name()).with_added_extension("spv"))
        {
            error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
        }
    }
    Ok(())
}
