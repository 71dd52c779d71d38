//! Optimizes one shader file, and says what was done to its loops.
//!
//!     cargo run -p spvhone-backend --example optimize -- shaders/blur.comp blur.spv

use std::path::PathBuf;

use spvhone_backend::frontend::{self, DebugInfo, SourceOptions};
use spvhone_backend::{Options, optimize};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = &paths[..] else { return Err("give an input and an output".into()) };

    // Lines give the remarks their places.
    let mut source = SourceOptions::default();
    source.debug = DebugInfo::Lines;
    let words = frontend::compile_file(input, &source)?.words;

    let mut options = Options::default();
    (options.strip_debug, options.remarks) = (true, true);
    let optimized = optimize(&words, &options)?;
    for remark in &optimized.remarks {
        let line = remark.place.as_ref().map_or(0, |(_, line)| *line);
        println!("line {line}: {}", remark.message);
    }
    std::fs::write(output, optimized.words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
    Ok(())
}
