//! One test shader and what its comments ask for. The device tests read the same files.
//!
//! A case in a folder named for a pass runs that pass after those of [`PREPARATION`]. Any other runs `-O`, and
//! one in `faults` or `legalize` runs `-Os` and `--target cpu` too; one in `legalize` also `--legalize-hlsl`.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `fires: yes`, `fires: no` | Whether the pass changes anything. If it does, the IR has a snapshot |
//! | `before: a,b`, `after: a,b` | The passes before it in place of the usual ones, and those after it |
//! | `passes: a,b` | In place of `-O` |
//! | `with: WORD...` | Options, and thresholds as `name=value` |
//! | `remark: TEXT` | A remark on the line of the comment says this |
//! | `ir:`, `spirv:`, `glsl:` | The IR, the disassembly or SPIRV-Cross's GLSL has `THIS ... THEN THIS` |
//! | `module:` | The same for the disassembly with its declarations |
//! | `error: TEXT` | The optimizer fails with this, even if it is not strict |
//! | `no ir:` and so on | It does not |
//! | `like: FILE` | On a device, this stands in for the original, which some drivers get wrong or compile too slowly |
//! | `no device: REASON` | The device tests leave it out |
//! | `may lack: TEXT` | A device may refuse it with this in the reason |

use std::path::{Path, PathBuf};

use spvhone_backend::frontend::{DebugInfo, SourceOptions};
use spvhone_backend::{Level, Options, TargetKind, pass_names};

/// What most passes count on. One of these is run after those before it.
const PREPARATION: [&str; 7] = ["inline", "tables", "split", "promote", "simplify", "dce", "simplify"];

const KEYS: [&str; 18] = [
    "module",
    "no module",
    "error",
    "may lack",
    "like",
    "fires",
    "before",
    "after",
    "passes",
    "with",
    "remark",
    "ir",
    "spirv",
    "glsl",
    "no ir",
    "no spirv",
    "no glsl",
    "no device",
];

#[derive(Clone)]
pub struct Case {
    pub path: PathBuf,
    pub text: String,
    /// The pass under test, and its place among the passes.
    pub pass: Option<(&'static str, usize)>,
    pub source: SourceOptions,
    pub options: Options,
}

/// The cases of a folder.
pub fn all(folder: &Path) -> Vec<Case> {
    let files = folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    let settings: &[&str] = match folder.file_name().and_then(|name| name.to_str()) {
        Some("faults") => &["speed", "size", "cpu"],
        Some("legalize") => &["speed", "size", "cpu", "legalize"],
        _ => &["speed"],
    };
    let cases = paths.into_iter().map(Case::read);
    cases.flat_map(|case| settings.iter().map(move |word| case.clone().with(word))).collect()
}

/// The folders of cases.
pub fn folders(root: &Path) -> Vec<PathBuf> {
    root.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect()
}

impl Case {
    fn read(path: PathBuf) -> Self {
        let text = std::fs::read_to_string(&path).unwrap();
        let mut case = Self { path, text, pass: None, source: SourceOptions::default(), options: Options::default() };
        let list = |key| case.values(key).next().map(|(_, names)| names.split_terminator(',').collect::<Vec<_>>());
        let pass = pass_names().into_iter().find(|name| case.path.parent().unwrap().ends_with(name));
        let (mut passes, mut place) = (list("passes"), 0);
        if let Some(pass) = pass {
            let before = list("before").unwrap_or(PREPARATION.into_iter().take_while(|&name| name != pass).collect());
            place = before.len();
            passes = Some([before, vec![pass], list("after").unwrap_or_default()].concat());
        }
        let passes = passes.map(|names| names.into_iter().map(String::from).collect());
        let words: Vec<String> =
            case.values("with").flat_map(|(_, words)| words.split(' ').map(String::from)).collect();
        (case.pass, case.options.passes) = (pass.map(|pass| (pass, place)), passes);
        (case.source.debug, case.options.strict) = (DebugInfo::Lines, true);
        words.iter().for_each(|word| case.set(word));
        case
    }

    pub fn with(mut self, word: &str) -> Self {
        self.set(word);
        self
    }

    fn set(&mut self, word: &str) {
        let options = &mut self.options;
        match word.split_once('=').unwrap_or((word, "")) {
            ("speed", _) => {}
            ("trim-capabilities", _) => options.trim_capabilities = true,
            ("define", name) => self.source.defines.push((name.into(), "1".into())),
            ("push", assignment) => {
                options.push_constants.extend(assignment.split_once('=').map(|(a, b)| (a.into(), b.into())))
            }
            ("cpu", _) => options.target = TargetKind::Cpu,
            ("size", _) => options.level = Level::Size,
            ("legalize", _) => options.level = Level::Legalize,
            ("no-alias", _) => options.assume_no_alias = true,
            ("robust-access", _) => options.assume_robust_access = true,
            ("int64", _) => options.assume_int64 = true,
            ("dot-product", _) => options.assume_dot_product = true,
            ("nvidia", _) => options.target = TargetKind::Nvidia,
            ("whole-buffers", _) => options.assume_whole_buffers = true,
            ("subgroups", _) => options.subgroup_size = Some(8),
            ("groups", count) => options.groups = Some([count.parse().unwrap(), 1, 1]),
            ("length", bytes) => options.buffer_lengths.push(([0, 0], bytes.parse().unwrap())),
            ("apart", binding) => options.apart.push([0, binding.parse().unwrap()]),
            ("fast-math", _) => options.fast_math = true,
            ("opengl-safe-loops", _) => options.opengl_safe_loops = true,
            ("debug-info", _) => self.source.debug = DebugInfo::NonSemantic,
            ("env", env) => self.source.target_env = Some(env.parse().unwrap()),
            ("d", value) => options.push_constants.push(("d".into(), value.into())),
            ("spec0", value) => options.spec_constants.push((0, value.into())),
            (name, value) => options.tuning.push((name.into(), value.parse().expect(word))),
        }
    }

    /// The line and the text of each comment with this key. A word in lower case before a colon must be a key.
    pub fn values<'a>(&'a self, wanted: &'a str) -> impl Iterator<Item = (u32, &'a str)> {
        (1..).zip(self.text.lines()).filter_map(move |(number, line)| {
            let comment = line.strip_prefix("; ").or_else(|| Some(line.split_once("// ")?.1))?;
            let (key, value) = comment.split_once(':')?;
            let is_word =
                key.trim_start_matches("no ").trim_start_matches("may ").chars().all(|c| c.is_ascii_lowercase());
            assert!(!is_word || key == "spvhone" || KEYS.contains(&key), "{}: no key {key}", self.path.display());
            (key == wanted).then_some((number, value.trim()))
        })
    }
}
