//! Any words are optimized or refused, without a panic.

#![no_main]

use spvhone_backend::{Options, optimize};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let mut options = Options::default();
    options.strict = true;
    _ = optimize(&words, &options);
});
