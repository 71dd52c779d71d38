//! Unmodified llama.cpp by its own clock: as it is, under `exec`, and under `exec` with a tuning.
//!
//!     cargo bench --bench applications -- LLAMA_PROGRAMS OUT [FLAGS OF TUNE]

mod model;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// A name, a model, and how many tokens are given at once and made one by one.
const WORKLOADS: [(&str, &str, [&str; 2]); 4] = [
    ("Q4_K_M token", "Q4_K_M", ["0", "2"]),
    ("Q4_K_M prompt", "Q4_K_M", ["32", "0"]),
    ("Q8_0 token", "Q8_0", ["0", "2"]),
    ("F16 prompt", "F16", ["32", "0"]),
];

/// How often the ways take turns.
const ROUNDS: usize = 15;

/// llama.cpp passes over software drivers unless it is told, and their cooperative matrices are slow.
const SETTINGS: [(&str, &str); 4] = [
    ("GGML_VK_VISIBLE_DEVICES", "0"),
    ("GGML_VK_DISABLE_COOPMAT", "1"),
    ("GGML_VK_DISABLE_COOPMAT2", "1"),
    ("LP_NUM_THREADS", "1"),
];

fn run(folder: &Path, words: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new(words[0]).args(&words[1..]).current_dir(folder).envs(SETTINGS).output()?;
    let said = [&output.stdout[..], &output.stderr].concat();
    ensure!(output.status.success(), "{}: {}\n{}", words.join(" "), output.status, String::from_utf8_lossy(&said));
    Ok(output.stdout)
}

/// The quickest of llama-bench's repetitions.
fn nanoseconds(report: &[u8]) -> Result<f64> {
    let report: serde_json::Value = serde_json::from_slice(report)?;
    let samples = report[0]["samples_ns"].as_array().into_iter().flatten();
    samples.filter_map(serde_json::Value::as_f64).reduce(f64::min).context("llama-bench gave no time")
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [programs, out, flags @ ..] = &arguments[..] else { anyhow::bail!("give llama.cpp's programs and a folder") };
    let (spvhone, out) = (env!("CARGO_BIN_EXE_spvhone"), PathBuf::from(out));
    let (flags, bench) = (Vec::from_iter(flags.iter().map(String::as_str)), format!("{programs}/llama-bench"));
    std::fs::create_dir_all(&out)?;
    std::fs::write(out.join("F16.gguf"), model::gguf())?;
    for kind in ["Q4_K_M", "Q8_0"] {
        run(&out, &[&format!("{programs}/llama-quantize"), "F16.gguf", &format!("{kind}.gguf"), kind])?;
    }
    let row = |name: &str, time: &str, ratios: [f64; 3]| {
        println!("{name:16}{time:>12}{}", ratios.map(|ratio| format!("{ratio:10.2}")).concat());
    };
    println!("{:16}{:>12}{:>10}{:>10}{:>10}", "", "original ms", "generic", "exec", "tuned");
    let mut product = [1.0; 3];
    for (name, model, [prompt, tokens]) in WORKLOADS {
        let file = format!("{model}.gguf");
        let app = [&bench, "-m", &file, "-p", prompt, "-n", tokens, "-r", "3", "-t", "1", "-o", "json"];
        let [capture, tuning, log] = ["capture", "json", "txt"].map(|ending| format!("{model}-{prompt}.{ending}"));
        _ = std::fs::remove_dir_all(out.join(&capture));
        run(&out, &[&[spvhone, "capture", "-o", &capture, "--"], &app[..]].concat())?;
        let tuned = run(&out, &[&[spvhone, "tune", &capture, "-o", &tuning], &flags[..]].concat())?;
        std::fs::write(out.join(log), tuned)?;
        for way in [&["--target", "generic"][..], &[], &["--tuning", &tuning]] {
            run(&out, &[&[spvhone, "compare", &capture, "--no-timing", "--strict"], way].concat())?;
        }
        let ways = [
            &[][..],
            &[spvhone, "exec", "--strict", "--target", "generic", "--"],
            &[spvhone, "exec", "--strict", "--"],
            &[spvhone, "exec", "--strict", "--tuning", &tuning, "--"],
        ];
        let mut least = [f64::MAX; 4];
        for (way, index) in ways.iter().zip(0..).cycle().take(ROUNDS * ways.len()) {
            least[index] = nanoseconds(&run(&out, &[way, &app[..]].concat())?)?.min(least[index]);
        }
        let ratios = [1, 2, 3].map(|index| least[0] / least[index]);
        row(name, &format!("{:.0}", least[0] / 1e6), ratios);
        product.iter_mut().zip(ratios).for_each(|(product, ratio)| *product *= ratio);
    }
    row("geometric mean", "", product.map(|product: f64| product.powf(1.0 / WORKLOADS.len() as f64)));
    Ok(())
}
