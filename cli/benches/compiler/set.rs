//! The sets of shaders on which spvhone and spirv-opt are measured.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use spvhone_frontend::{self as frontend, SourceOptions};

use crate::measure::write;

/// Modules, each also as a binary in a scratch folder.
pub struct Set {
    pub name: String,
    pub folder: tempfile::TempDir,
    pub modules: Vec<(PathBuf, Vec<u32>)>,
}

impl Set {
    pub fn new(name: String, modules: Vec<Vec<u32>>) -> Result<Self> {
        ensure!(!modules.is_empty(), "{name} has no shaders");
        let folder = tempfile::tempdir()?;
        let modules: Vec<_> = (0..).map(|index| folder.path().join(format!("{index}.spv"))).zip(modules).collect();
        modules.iter().try_for_each(|(path, words)| write(path, words))?;
        Ok(Self { name, folder, modules })
    }

    pub fn of_source(text: &str) -> Result<Self> {
        Self::new(
            String::new(),
            vec![frontend::compile("a.frag".as_ref(), text.as_bytes(), &Default::default())?.words],
        )
    }

    /// The shaders in a folder. A corpus with an `ENVS.tsv` gives one set for each folder on its second level.
    pub fn load(folder: &Path) -> Result<Vec<Self>> {
        let (mut sets, mut source) = (BTreeMap::<String, Vec<_>>::new(), SourceOptions::default());
        if let Ok(list) = std::fs::read_to_string(folder.join("ENVS.tsv")) {
            for columns in list.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
                source.target_env = columns.get(1).and_then(|env| env.parse().ok());
                let name = Path::new(columns[0]).parent().into_iter().flatten().take(2).collect::<PathBuf>();
                let set = sets.entry(name.display().to_string()).or_default();
                set.push(frontend::compile_file(&folder.join(columns[0]), &source)?.words);
            }
        } else {
            let set = sets.entry(folder.file_name().unwrap_or_default().to_string_lossy().into()).or_default();
            for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
                let path = entry?.into_path();
                if path.is_file() && frontend::is_shader_file(&path) {
                    set.push(frontend::compile_file(&path, &source)?.words);
                }
            }
        }
        sets.into_iter().map(|(name, modules)| Self::new(name, modules)).collect()
    }
}
