//! Tells a buffer's bytes from a file in some other format, whose bytes would pass for numbers too.

use std::path::Path;

/// What a file is, how its name may end, and how it may start.
type Format = (&'static str, &'static [&'static str], &'static [&'static [u8]]);

const FORMATS: [Format; 8] = [
    ("text", &["csv", "tsv", "txt", "json", "yaml", "yml"], &[b"\xef\xbb\xbf"]),
    (
        "a zip archive, as NumPy and PyTorch write for several arrays",
        &["npz", "zip", "pt", "pth", "xlsx"],
        &[b"PK\x03\x04"],
    ),
    ("compressed", &["gz", "xz", "zst", "bz2"], &[b"\x1f\x8b\x08", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"]),
    ("a picture", &["png", "jpg", "jpeg", "bmp", "exr", "hdr", "ktx", "ktx2", "dds", "tif", "tiff"], &[b"\x89PNG"]),
    ("a container of named arrays", &["safetensors", "gguf", "onnx", "h5", "hdf5", "mat"], &[b"GGUF", b"\x89HDF"]),
    ("a table", &["parquet", "arrow", "feather"], &[b"PAR1", b"ARROW1"]),
    ("a Python pickle", &["pkl", "pickle"], &[]),
    ("a sound", &["wav"], &[b"RIFF"]),
];

/// Refuses a file that is known to be something else, unless its name says that it is raw.
pub(super) fn check(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_format = |(_, endings, starts): &&Format| {
        endings.contains(&ending.as_str()) || starts.iter().any(|start| bytes.starts_with(start))
    };
    let is_text = || bytes.len() >= 8 && bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    match FORMATS.iter().find(is_format).map(|format| format.0).or_else(|| is_text().then_some("text")) {
        Some(format) if !["bin", "raw"].contains(&ending.as_str()) => Err(format!(
            "it is {format}; save one array as .npy, or end the name in .bin to have its bytes taken as they are"
        )),
        _ => Ok(()),
    }
}
