//! What the layer is to do, as environment variables.

use std::ffi::OsString;
use std::path::PathBuf;

use spvhone_backend::{Level, Options, TargetKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Optimizes shaders.
    #[default]
    Optimize,
    /// Times the original shaders.
    Time,
    /// Optimizes them and times them.
    TimeOptimized,
    /// Times the original shaders, and records dispatches.
    Capture,
}

const MODES: [(Mode, &str); 4] = [
    (Mode::Optimize, "optimize"),
    (Mode::Time, "time"),
    (Mode::TimeOptimized, "time-optimized"),
    (Mode::Capture, "capture"),
];

impl Mode {
    pub(crate) fn optimizes(self) -> bool {
        matches!(self, Mode::Optimize | Mode::TimeOptimized)
    }

    pub(crate) fn times(self) -> bool {
        self != Mode::Optimize
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub mode: Mode,
    /// Their target counts only through `target`.
    pub options: Options,
    /// By default, the one that suits each device.
    pub target: Option<TargetKind>,
    /// An application's tuning file.
    pub tuning: Option<PathBuf>,
    pub dump: Option<PathBuf>,
    pub replace: Option<PathBuf>,
    /// Starts of shaders' ids, or parts of their names.
    pub only: Vec<String>,
    pub skip: Vec<String>,
    pub cache: Option<PathBuf>,
    /// In bytes. Zero switches the cache off.
    pub cache_size: Option<u64>,
    /// Without it, each process prints its own summary.
    pub journal: Option<PathBuf>,
    pub trace: bool,
    /// The process ends once it has presented this many.
    pub frames: Option<u64>,
    pub capture: Option<PathBuf>,
    pub capture_size: Option<u64>,
}

/// A number of bytes, such as `500M` or `2GiB`.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_ascii_lowercase();
    let bare = lower.trim_end_matches('b').trim_end_matches('i');
    let mut units = [("k", 10), ("m", 20), ("g", 30), ("t", 40), ("", 0)].into_iter();
    let size = units
        .find_map(|(unit, bits)| Some(bare.strip_suffix(unit)?.trim().parse::<f64>().ok()? * f64::from(bits).exp2()));
    size.filter(|size| (0.0..1e18).contains(size))
        .map(|size| size as u64)
        .ok_or_else(|| "expected a size, such as 500M or 2G".into())
}

/// Where spvhone keeps what it can make again.
pub fn cache_folder() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("spvhone"))
}

impl Settings {
    /// The variables that differ from the default, and those that an outer run must not pass on.
    pub fn variables(&self) -> Vec<(String, OsString)> {
        let options = &self.options;
        let flag = |is_set: bool| is_set.then(|| "1".into());
        let list = |items: &[String]| (!items.is_empty()).then(|| items.join(",").into());
        let number = |number: Option<u64>| number.map(|number| number.to_string().into());
        let path =
            |path: &Option<PathBuf>| path.as_ref().and_then(|path| std::path::absolute(path).ok()).map(OsString::from);
        let thresholds: Vec<_> = options.tuning.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let promises = [(options.assume_no_alias, "no-alias"), (options.assume_robust_access, "robust-access")];
        let promises: Vec<_> = promises.iter().filter(|promise| promise.0).map(|promise| promise.1.into()).collect();
        let all: [(&str, Option<OsString>); _] = [
            ("MODE", MODES.iter().find(|(mode, _)| *mode == self.mode).map(|(_, name)| name.into())),
            ("TARGET", self.target.map(|target| target.to_string().into())),
            ("FOR_SIZE", flag(options.level == Level::Size)),
            ("PASSES", options.passes.as_deref().and_then(list)),
            ("WITHOUT", list(&options.without)),
            ("THRESHOLDS", list(&thresholds)),
            ("ASSUME", list(&promises)),
            ("FAST_MATH", flag(options.fast_math)),
            ("OPENGL_SAFE_LOOPS", flag(options.opengl_safe_loops)),
            ("TUNING", path(&self.tuning)),
            ("DUMP", path(&self.dump)),
            ("REPLACE", path(&self.replace)),
            ("ONLY", list(&self.only)),
            ("SKIP", list(&self.skip)),
            ("CACHE", path(&self.cache)),
            ("CACHE_SIZE", number(self.cache_size)),
            ("JOURNAL", path(&self.journal)),
            ("TRACE", flag(self.trace)),
            ("FRAMES", number(self.frames)),
            ("CAPTURE", path(&self.capture)),
            ("CAPTURE_SIZE", number(self.capture_size)),
        ];
        all.into_iter().filter_map(|(name, value)| Some((format!("SPVHONE_{name}"), value?))).collect()
    }

    /// The settings, and what is wrong with each variable that was passed over.
    pub(crate) fn read(variable: impl Fn(&str) -> Option<OsString>) -> (Settings, Vec<String>) {
        let (mut settings, mut problems) = (Settings::default(), Vec::new());
        let value = |name: &str| variable(&format!("SPVHONE_{name}")).filter(|value| !value.is_empty());
        let path = |name| value(name).map(PathBuf::from);
        (settings.dump, settings.replace, settings.cache) = (path("DUMP"), path("REPLACE"), path("CACHE"));
        (settings.journal, settings.capture, settings.tuning) = (path("JOURNAL"), path("CAPTURE"), path("TUNING"));
        for name in [
            "MODE",
            "TARGET",
            "FOR_SIZE",
            "PASSES",
            "WITHOUT",
            "THRESHOLDS",
            "ASSUME",
            "FAST_MATH",
            "OPENGL_SAFE_LOOPS",
            "ONLY",
            "SKIP",
            "CACHE_SIZE",
            "TRACE",
            "FRAMES",
            "CAPTURE_SIZE",
        ] {
            let text = value(name).unwrap_or_default().to_string_lossy().to_lowercase();
            for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
                let problem = settings.set(name, item).is_none();
                problems.extend(problem.then(|| format!("SPVHONE_{name} cannot be \"{item}\", so that is ignored")));
            }
        }
        (settings, problems)
    }

    /// Takes one item of a variable.
    fn set(&mut self, name: &str, item: &str) -> Option<()> {
        let options = &mut self.options;
        let flag = || ["0", "false", "1", "true"].iter().position(|&word| word == item).map(|place| place > 1);
        let pass = || spvhone_backend::pass_names().contains(&item).then(|| item.to_owned());
        match (name, item) {
            ("MODE", _) => self.mode = MODES.iter().find(|(_, name)| *name == item)?.0,
            ("TARGET", _) => self.target = Some(item.parse().ok()?),
            ("FOR_SIZE", _) => options.level = if flag()? { Level::Size } else { Level::Speed },
            ("PASSES", _) => pass().map(|pass| options.passes.get_or_insert_default().push(pass))?,
            ("WITHOUT", _) => options.without.push(pass()?),
            ("THRESHOLDS", _) => {
                let (name, value) = item.split_once('=')?;
                let knob = spvhone_backend::knobs().iter().find(|knob| knob.name == name.trim())?;
                options.tuning.push((knob.name.into(), value.trim().parse().ok()?));
            }
            ("ASSUME", "no-alias") => options.assume_no_alias = true,
            ("ASSUME", "robust-access") => options.assume_robust_access = true,
            ("FAST_MATH", _) => options.fast_math = flag()?,
            ("OPENGL_SAFE_LOOPS", _) => options.opengl_safe_loops = flag()?,
            ("ONLY", _) => self.only.push(item.into()),
            ("SKIP", _) => self.skip.push(item.into()),
            ("CACHE_SIZE", _) => self.cache_size = Some(parse_size(item).ok()?),
            ("TRACE", _) => self.trace = flag()?,
            ("FRAMES", _) => self.frames = Some(item.parse().ok()?),
            ("CAPTURE_SIZE", _) => self.capture_size = Some(parse_size(item).ok()?),
            _ => return None,
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(String, OsString)]) -> (Settings, Vec<String>) {
        Settings::read(|name| variables.iter().find(|(other, _)| other == name).map(|(_, value)| value.clone()))
    }

    #[test]
    fn every_setting_survives_the_environment() {
        let mut options = Options::default();
        (options.level, options.passes, options.without) = (Level::Size, Some(vec!["dce".into()]), vec!["gcm".into()]);
        options.tuning = vec![("unroll_size".into(), 3), ("registers".into(), 4)];
        (options.assume_no_alias, options.assume_robust_access) = (true, true);
        (options.fast_math, options.opengl_safe_loops) = (true, true);
        let path = |name: &str| Some(std::path::absolute(name).unwrap());
        let settings = Settings {
            mode: Mode::Capture,
            options,
            target: Some(TargetKind::Amd),
            tuning: path("t.json"),
            dump: path("A, é"),
            replace: path("b"),
            only: vec!["x".into(), "y".into()],
            skip: vec!["z".into()],
            cache: path("c"),
            cache_size: Some(0),
            journal: path("d"),
            trace: true,
            frames: Some(7),
            capture: path("e"),
            capture_size: Some(1 << 40),
        };
        assert_eq!(format!("{:?}", read(&settings.variables())), format!("{:?}", (settings, [""; 0])));
    }

    #[test]
    fn a_wrong_value_is_named_and_the_rest_counts() {
        let (settings, problems) = read(&[("SPVHONE_WITHOUT".into(), "Unroll, rool".into())]);
        assert_eq!(settings.options.without, ["unroll"]);
        assert_eq!(problems, ["SPVHONE_WITHOUT cannot be \"rool\", so that is ignored"]);
        assert_eq!(["12", "1.5k", "2 GiB", "3MB"].map(|text| parse_size(text).unwrap()), [12, 1536, 2 << 30, 3 << 20]);
        assert!(parse_size("-1").is_err() && parse_size("nan").is_err() && parse_size("").is_err());
    }
}
