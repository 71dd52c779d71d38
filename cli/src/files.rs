//! Reading sources and writing files, where `-` is a standard stream.

use std::io::{Read, Seek, Write};
use std::path::Path;

use spvhone_frontend::{self as frontend, Compiled, SourceOptions};

use crate::console;
use crate::exit::Failure;

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Also returns the name that messages give the input.
pub fn compile<'a>(input: &'a Path, options: &SourceOptions) -> Result<(&'a Path, Compiled), Failure> {
    if input == Path::new("-") {
        let name = Path::new("<stdin>");
        return Ok((name, frontend::compile_reader(name, std::io::stdin().lock(), options)?));
    }
    Ok((input, frontend::compile_file(input, options)?))
}

/// The contents of a `.spv` file.
pub fn module_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

/// Writes a report as JSON.
pub fn write_json(path: &Path, report: &impl serde::Serialize) -> Result<(), Failure> {
    write(path, (serde_json::to_string_pretty(report).map_err(Failure::could_not_run)? + "\n").as_bytes())
}

/// Writes a file whole or not at all, making its folder. `-` is standard output.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if path == Path::new("-") {
        console::print(bytes);
        return Ok(());
    }
    match replace(path, bytes) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::bad_input(format!("cannot write {}: {error}", path.display())))
        }
        _ => Ok(()),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let existing = path.metadata().ok();
    // A device or a pipe, such as /dev/null, must not be replaced by a file.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, bytes);
    }
    if existing.as_ref().is_some_and(|metadata| metadata.len() == bytes.len() as u64) && renew(path, bytes) {
        return Ok(());
    }
    // Through a symbolic link, it is the target that is replaced.
    let path = if existing.is_some() && path.is_symlink() { path.canonicalize() } else { std::path::absolute(path) }?;
    let folder = path.parent().unwrap_or(&path);
    let create = || tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name));
    let mut file = create().or_else(|_| std::fs::create_dir_all(folder).and_then(|()| create()))?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(&path).map(drop).map_err(|error| error.error)
}

/// If a file has these bytes already, gives it the time of a new one. When a folder is optimized again most do, and
/// replacing a file costs more than optimizing a small shader.
fn renew(path: &Path, bytes: &[u8]) -> bool {
    let (Ok(mut file), Some(first)) = (std::fs::File::options().read(true).write(true).open(path), bytes.get(..1))
    else {
        return false;
    };
    let mut held = vec![0; bytes.len()];
    // A write takes its time from the file system's clock, as the sources' do.
    file.read_exact(&mut held).is_ok() && held == bytes && file.rewind().and_then(|()| file.write_all(first)).is_ok()
}
