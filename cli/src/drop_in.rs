//! The names that spvhone goes by, and spirv-opt's command line: the flags that have no meaning of their own
//! here are rewritten before they are parsed.

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use crate::exit::Failure;

/// The longest `-Oconfig` file, in bytes.
const MAX_CONFIG_SIZE: u64 = 1 << 20;

/// Our passes, with those of spirv-opt whose work they do.
const PASSES: [(&str, &[&str]); 14] = [
    ("inline", &["inline-entry-points-exhaustive", "inline-entry-points-opaque"]),
    ("localize", &["private-to-local"]),
    ("split", &["scalar-replacement", "convert-local-access-chains"]),
    (
        "promote",
        &["ssa-rewrite", "eliminate-local-multi-store", "eliminate-local-single-block", "eliminate-local-single-store"],
    ),
    (
        "simplify",
        &[
            "ccp",
            "cfg-cleanup",
            "combine-access-chains",
            "eliminate-dead-branches",
            "eliminate-dead-inserts",
            "eliminate-insert-extract",
            "fold-spec-const-op-composite",
            "local-redundancy-elimination",
            "merge-blocks",
            "redundancy-elimination",
            "simplify-instructions",
            "strength-reduction",
            "unify-const",
        ],
    ),
    (
        "dce",
        &[
            "eliminate-dead-code-aggressive",
            "eliminate-dead-const",
            "eliminate-dead-functions",
            "eliminate-dead-variables",
        ],
    ),
    ("simplify,dce", &["vector-dce"]),
    ("split,promote,simplify,read-in-place", &["copy-propagate-arrays"]),
    ("hoist", &["loop-invariant-code-motion"]),
    ("unroll", &["loop-unroll"]),
    ("partial-unroll", &["loop-unroll-partial"]),
    ("unswitch", &["loop-unswitch"]),
    ("flatten", &["if-conversion"]),
    ("trim-blocks", &["eliminate-dead-members"]),
];

/// Flags of spirv-opt that are ours under another name.
const SYNONYMS: [(&str, &str); 3] =
    [("print-all", "--print-after=all"), ("time-report", "--time-passes"), ("validate-after-all", "--validate")];

const NOT_IMPLEMENTED: [&str; 36] = [
    "amd-ext-to-khr",
    "canonicalize-ids",
    "convert-relaxed-to-half",
    "convert-to-sampled-image",
    "descriptor-array-scalar-replacement",
    "descriptor-composite-scalar-replacement",
    "descriptor-scalar-replacement",
    "eliminate-dead-input-components",
    "fix-func-call-param",
    "fix-storage-class",
    "flatten-decorations",
    "graphics-robust-access",
    "interpolate-fixup",
    "legalize-multidim-array",
    "loop-fission",
    "loop-fusion",
    "loop-peeling",
    "loop-peeling-threshold",
    "merge-return",
    "modify-maximal-reconvergence",
    "reduce-load-size",
    "relax-float-ops",
    "remove-duplicates",
    "remove-unused-interface-variables",
    "replace-desc-array-access-using-var-index",
    "replace-invalid-opcode",
    "resolve-binding-conflicts",
    "split-combined-image-sampler",
    "split-invalid-unreachable",
    "spread-volatile-semantics",
    "struct-packing",
    "switch-descriptorset",
    "upgrade-memory-model",
    "workaround-1209",
    "workgroup-scalar-block-layout",
    "wrap-opkill",
];

/// The program's arguments as clap can parse them. Under the name `spirv-opt`, they are those of `spvhone opt`.
pub fn arguments() -> Result<Vec<OsString>, Failure> {
    let mut given = std::env::args_os();
    let mut parsed: Vec<_> = given.next().into_iter().collect();
    let is_opt = is_spirv_opt() || std::env::args_os().nth(1).is_some_and(|command| command == "opt");
    for argument in given.by_ref() {
        match argument.to_str() {
            Some("--") => {
                parsed.push(argument);
                break;
            }
            Some(flag) if is_opt || flag == "-Os" => match flag.strip_prefix("-Oconfig=") {
                Some(path) => parsed.extend(config(path.as_ref()).map_err(|failure| failure.in_file(path.as_ref()))?),
                None => parsed.push(rewrite(flag)?),
            },
            _ => parsed.push(argument),
        }
    }
    parsed.extend(given);
    Ok(parsed)
}

/// Whether the program was started under spirv-opt's name.
pub fn is_spirv_opt() -> bool {
    is_called("spirv-opt")
}

/// The arguments, if the program was started under glslc's name or with that command.
pub fn arguments_of_glslc() -> Option<Vec<OsString>> {
    let mut given = std::env::args_os().skip(1);
    (is_called("glslc") || !is_spirv_opt() && given.next()? == "glslc").then(|| given.collect())
}

fn is_called(wanted: &str) -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    Path::new(&program).file_stem().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
}

/// The flags in a file, between white space and `#` comments.
fn config(path: &Path) -> Result<Vec<OsString>, Failure> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_CONFIG_SIZE + 1).read_to_end(&mut bytes));
    if read.map_err(Failure::bad_input)? as u64 > MAX_CONFIG_SIZE {
        return Err(Failure::bad_input("a file of flags may have at most 1 MiB"));
    }
    let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace('\r', "\n");
    let words = shlex::split(&text).ok_or_else(|| Failure::bad_input("a quotation mark is not closed"))?;
    if words.iter().any(|word| word.starts_with("-Oconfig")) {
        return Err(Failure::bad_input("a file of flags cannot name another with -Oconfig"));
    }
    words.iter().map(|word| rewrite(word)).collect()
}

fn rewrite(argument: &str) -> Result<OsString, Failure> {
    let Some(flag) = argument.strip_prefix("--") else {
        return Ok(if argument == "-Os" { "--Os" } else { argument }.into());
    };
    let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
    let unknown = |what| {
        let cause = format!("spirv-opt's {what} is not implemented; leave it out, or run spirv-opt for that step");
        Err(Failure::bad_input(cause))
    };
    if NOT_IMPLEMENTED.contains(&name) {
        return unknown(format!("--{name}"));
    }
    if let Some((ours, _)) = PASSES.iter().find(|(_, theirs)| theirs.contains(&name)) {
        // The size up to which aggregates are split is the target's to choose, and changes no meaning.
        let is_plain = value.is_none_or(|value| name == "scalar-replacement" && value.parse::<u32>().is_ok());
        return if is_plain { Ok(format!("--spirv-opt-pass={ours}").into()) } else { unknown(argument.into()) };
    }
    Ok(SYNONYMS.iter().find(|(theirs, _)| *theirs == flag).map_or(argument, |(_, ours)| ours).into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_pass_of_spirv_opt_maps_to_passes_that_exist() {
        for ours in super::PASSES.iter().flat_map(|(ours, _)| ours.split(',')) {
            assert!(spvhone_backend::pass_names().contains(&ours), "{ours}");
        }
    }
}
