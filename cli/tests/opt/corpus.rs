//! Other projects' modules, from the folder that `SPVHONE_CORPUS` names.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use spvhone_backend::{Level, Options, optimize};
use spvhone_frontend::{self as frontend, SourceOptions, Validation};

/// One line of `ENVS.tsv`: the file, the assembler's and the validator's environment, and the validator's flag.
fn check(corpus: &Path, line: &str) -> Result<(), Box<dyn std::error::Error>> {
    let [file, assemble_for, validate_for, flag] = line.split('\t').collect::<Vec<_>>()[..] else {
        return Err("expected four columns".into());
    };
    let mut source = SourceOptions::default();
    source.target_env = assemble_for.parse().ok();
    let mut validation = Validation::default();
    validation.target_env = Some(validate_for.parse()?);
    validation.scalar_block_layout = flag == "--scalar-block-layout";
    let words = frontend::compile_file(&corpus.join(file), &source)?.words;
    for (level, freezes) in [(Level::Speed, false), (Level::Size, false), (Level::Speed, true)] {
        let mut options = Options::default();
        (options.level, options.strict, options.freeze_spec_constants) = (level, true, freezes);
        let optimized = optimize(&words, &options).map_err(|error| format!("{level:?}: {error}"))?;
        frontend::validate(&optimized.words, &validation).map_err(|error| format!("{level:?}: {error}"))?;
    }
    Ok(())
}

#[test]
#[ignore = "needs the corpus that SPVHONE_CORPUS names"]
fn every_corpus_module_is_valid_after_strict_optimization() {
    let corpus = PathBuf::from(std::env::var_os("SPVHONE_CORPUS").expect("SPVHONE_CORPUS is set"));
    let list = std::fs::read_to_string(corpus.join("ENVS.tsv")).unwrap();
    let lines: Vec<_> = list.lines().skip(1).collect();
    let failure = |line: &&str| check(&corpus, line).err().map(|error| format!("{line}\n    {error}"));
    let failures: Vec<_> = lines.par_iter().filter_map(failure).collect();
    assert!(!lines.is_empty());
    assert!(failures.is_empty(), "{} of {} modules failed:\n{}", failures.len(), lines.len(), failures.join("\n"));
}
