//! Only large modules are compacted, and few kinds of shader are that large. Here the passes' test shaders all are.

use std::path::{Path, PathBuf};

use crate::frontend::{self, DebugInfo, SourceOptions};
use crate::ir::ALWAYS_SPARSE;
use crate::{Options, TargetKind, optimize};

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn compacting_after_each_pass_changes_no_word_and_no_remark() {
    let plain = Options { strict: true, remarks: true, ..Options::default() };
    let promised = Options {
        target: TargetKind::Cpu,
        freeze_spec_constants: true,
        assume_no_alias: true,
        assume_int64: true,
        subgroup_size: Some(8),
        ..plain.clone()
    };
    let mut source = SourceOptions::default();
    source.debug = DebugInfo::Lines;
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")).filter(|path| path.is_dir());
    let mut compared = 0;
    for path in folders.flat_map(|folder| entries(&folder)).filter(|path| path.is_file()) {
        // A few need the flags that their comments name.
        let Ok(compiled) = frontend::compile_file(&path, &source) else { continue };
        for options in [&plain, &promised] {
            let [as_is, compacted] = [false, true].map(|always| {
                ALWAYS_SPARSE.set(always);
                optimize(&compiled.words, options).map(|done| (done.words, format!("{:?}", done.remarks)))
            });
            compared += usize::from(as_is.is_ok());
            assert!(as_is.ok() == compacted.ok(), "{} for {}", path.display(), options.target);
        }
    }
    assert!(compared > 600, "{compared}");
}
