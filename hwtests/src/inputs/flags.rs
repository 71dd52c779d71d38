//! The flags that describe inputs, on a command line or in a shader's comments.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Parser;
use spvhone_job::{AddressMode, Format};

use crate::file::MAX_IMAGE_SIDE;
use crate::{Error, Tolerance};

/// A shader's inputs. What is left open is chosen to fit the shader.
///
/// Parse one from flags, as in `"--push count=4096 --buffer data:range=0..1".parse()`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Inputs (also in `// spvhone:` lines of the source)", about = None, long_about = None)]
pub struct Inputs {
    /// The number of workgroups
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = extent::<3>)]
    pub(super) groups: Option<[u32; 3]>,
    /// Set push constants: count=4096,color=1,0,0
    #[arg(long, value_name = "NAME=VALUE,...")]
    pub(super) push: Vec<Assignments>,
    /// Set members of uniform or storage buffers: camera.near=0.1,lights.radius=1..5
    #[arg(long, visible_alias = "member", value_name = "NAME=VALUE,...")]
    pub(super) uniform: Vec<Assignments>,
    /// Set specialization constants, by name or id
    #[arg(long, value_name = "NAME=VALUE,...")]
    pub(super) spec: Vec<Assignments>,
    /// Describe a buffer, by name or [SET.]BINDING: len=N, range=LOW..HIGH, const=VALUE, iota, file=PATH (raw or .npy)
    #[arg(long, value_name = "NAME:KEY=VALUE,...")]
    pub(super) buffer: Vec<Description>,
    /// Describe an image, by name or [SET.]BINDING: size=WxH, format=FORMAT, range=LOW..HIGH, const=VALUE, file=PNG
    #[arg(long, value_name = "NAME:KEY=VALUE,...")]
    pub(super) image: Vec<Description>,
    /// Set a fragment shader's inputs, by name or location: normal=0,0,1,uv=-1..2
    #[arg(long, value_name = "NAME=VALUE,...")]
    pub(super) varying: Vec<Assignments>,
    /// Change how images are sampled, and how a fragment shader is drawn
    #[arg(long, value_name = "STATE", value_delimiter = ',', ignore_case = true)]
    pub(super) state: Vec<State>,
    /// Check a buffer, an image or a target against a known answer
    #[arg(long, value_name = "NAME=FILE.npy")]
    pub(super) expect: Vec<Description>,
    /// The most sets of inputs; those after the first are small, and vary what is left open [default: 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub(super) sets: Option<u16>,
    /// The size of the frame, and of images that have none
    #[arg(id = "frame", long = "size", value_name = "WxH", value_parser = image_size::<2>)]
    pub(super) size: Option<[u32; 2]>,
    /// The seed of the random inputs [default: 1]
    #[arg(long)]
    pub(super) seed: Option<u64>,
    /// Turn on the device's bounds checks [default: auto where a length was guessed or there are images]
    #[arg(long, value_name = "WHEN", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub(super) robust: Option<Robust>,
    /// Whether the optimizer counts on `robustBufferAccess`.
    #[arg(skip)]
    pub(crate) robust_access: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Robust {
    /// The shader counts on them
    True,
    False,
    /// Only to keep the device safe: an access out of bounds is still reported
    Auto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub(super) enum State {
    /// Samplers repeat the image
    Repeat,
    /// Samplers mirror it
    Mirror,
    /// Samplers give a border outside it
    Border,
    /// Sampled images have all their levels
    Mipmaps,
    /// The samples of a multisampled image differ
    Samples,
    /// The triangle faces front, and is the second primitive
    OtherFace,
    /// Its depth varies, and it has perspective
    Tilted,
    /// Targets start with a colour, and are blended with a second source if there is one
    Painted,
    /// There is a depth target, even if the shader sets no depth
    Depth,
    /// Targets have four samples
    Multisampled,
}

impl State {
    pub fn address_mode(self) -> Option<AddressMode> {
        [AddressMode::Repeat, AddressMode::MirroredRepeat, AddressMode::ClampToBorder].get(self as usize).copied()
    }
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, args_override_self = true)]
struct Line {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    tolerance: Tolerance,
}

impl Line {
    fn read(text: &str) -> Result<Self, String> {
        let words = shlex::split(text).ok_or("a quote is not closed")?;
        Self::try_parse_from(words).map_err(|error| {
            let text = error.to_string();
            let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.starts_with("Usage"));
            lines.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("; ")
        })
    }
}

/// Flags as a shell would split them.
pub(crate) fn parse(flags: &str) -> Result<(Inputs, Tolerance), Error> {
    Line::read(flags).map(|line| (line.inputs, line.tolerance)).map_err(Error::Input)
}

impl FromStr for Inputs {
    type Err = Error;

    fn from_str(flags: &str) -> Result<Self, Error> {
        match parse(flags)? {
            (inputs, tolerance) if tolerance == Tolerance::default() => Ok(inputs),
            _ => Err(Error::Input("a tolerance is not an input".into())),
        }
    }
}

impl Inputs {
    /// Adds flags that take precedence.
    pub(crate) fn refine(&mut self, later: &Self) {
        let Self {
            groups,
            push,
            uniform,
            spec,
            buffer,
            image,
            varying,
            state,
            expect,
            sets,
            size,
            seed,
            robust,
            robust_access,
        } = later.clone();
        self.varying.extend(varying);
        self.state.extend(state);
        self.expect.extend(expect);
        self.sets = sets.or(self.sets);
        self.robust_access |= robust_access;
        self.push.extend(push);
        self.uniform.extend(uniform);
        self.spec.extend(spec);
        self.buffer.extend(buffer);
        self.image.extend(image);
        (self.groups, self.size) = (groups.or(self.groups), size.or(self.size));
        (self.seed, self.robust) = (seed.or(self.seed), robust.or(self.robust));
    }

    /// With what the optimizer is told to assume, where these inputs do not say otherwise.
    pub fn assuming(&self, options: &spvhone_backend::Options) -> Self {
        let assign = |name: String, text: &str| {
            Assignments(vec![(name, Setting::Values(text.split(',').map(|lane| lane.trim().into()).collect()))])
        };
        let spec = options.spec_defaults.iter().chain(&options.spec_constants);
        let mut inputs = Self {
            push: options.push_constants.iter().map(|(name, value)| assign(name.clone(), value)).collect(),
            spec: spec.map(|(id, value)| assign(id.to_string(), value)).collect(),
            robust_access: options.assume_robust_access,
            ..Self::default()
        };
        inputs.refine(self);
        inputs
    }

    /// The same inputs with other random values.
    pub fn reseeded(&self) -> Self {
        Self { seed: Some(!self.seed.unwrap_or(1)), ..self.clone() }
    }

    /// Whether the shader or the optimizer may go out of bounds on purpose.
    pub(crate) fn counts_on_robustness(&self) -> bool {
        self.robust == Some(Robust::True) || self.robust_access
    }

    pub(crate) fn has_answers(&self) -> bool {
        !self.expect.is_empty()
    }

    /// Whether no flag describes an input.
    pub(crate) fn is_empty(&self) -> bool {
        let Self { groups, push, uniform, spec, buffer, image, varying, state, expect, size, seed, robust, .. } = self;
        push.len()
            + uniform.len()
            + spec.len()
            + buffer.len()
            + image.len()
            + varying.len()
            + state.len()
            + expect.len()
            == 0
            && (groups, size, seed, robust) == (&None, &None, &None, &None)
    }
}

/// The flags in a source's `// spvhone:` lines (`; spvhone:` in assembly, `# spvhone:` in a script). Their files are
/// looked for in `folder`.
pub(crate) fn from_comments(text: &str, folder: &Path) -> Result<(Inputs, Tolerance), Error> {
    let (mut inputs, mut tolerance) = (Inputs::default(), Tolerance::default());
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim_start_matches('\u{feff}').trim_start();
        let Some(comment) = ["//", ";", "#"].iter().find_map(|leader| line.strip_prefix(leader)) else { continue };
        let Some((tag, flags)) = comment.trim_start_matches('/').split_once(':') else { continue };
        if tag.trim().eq_ignore_ascii_case("spvhone") {
            let line = Line::read(flags).map_err(|cause| Error::Input(format!("line {number}: {cause}")))?;
            inputs.refine(&line.inputs);
            tolerance = line.tolerance.given().unwrap_or(tolerance);
        }
    }
    for description in inputs.buffer.iter_mut().chain(&mut inputs.image).chain(&mut inputs.expect) {
        description.file = description.file.take().map(|file| folder.join(file));
    }
    Ok((inputs, tolerance))
}

/// Up to `N` positive numbers, between commas or `x`. The rest are 1.
fn extent<const N: usize>(text: &str) -> Result<[u32; N], String> {
    let mut extent = [1; N];
    let parts: Vec<_> = text.split([',', 'x', 'X']).map(|part| part.trim().parse().ok().filter(|&n| n > 0)).collect();
    if parts.len() > N || parts.contains(&None) {
        return Err(format!("expected up to {N} positive whole numbers, such as 64x32"));
    }
    extent.iter_mut().zip(parts.into_iter().flatten()).for_each(|(length, part)| *length = part);
    Ok(extent)
}

fn image_size<const N: usize>(text: &str) -> Result<[u32; N], String> {
    let size = extent::<N>(text)?;
    if size.iter().any(|&side| side > MAX_IMAGE_SIDE) {
        return Err(format!("a side of an image may be at most {MAX_IMAGE_SIDE}"));
    }
    Ok(size)
}

/// Contents as they were typed. They become numbers once their type is known.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Setting {
    Values(Vec<String>),
    Range(String, String),
    Iota,
}

impl Setting {
    fn new(text: &str) -> Self {
        match text.split_once("..") {
            Some((low, high)) => Self::Range(low.trim().into(), high.trim().into()),
            None if text.eq_ignore_ascii_case("iota") => Self::Iota,
            None => Self::Values(vec![text.into()]),
        }
    }
}

/// `a=1,b=2,3,4`: a value without a name continues a vector.
#[derive(Clone, Debug)]
pub(super) struct Assignments(pub Vec<(String, Setting)>);

impl FromStr for Assignments {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut all = Vec::new();
        for part in text.split(',').map(str::trim) {
            match (part.split_once('='), all.last_mut()) {
                (Some((name, value)), _) => all.push((name.trim().to_owned(), Setting::new(value.trim()))),
                (None, Some((_, Setting::Values(values)))) => values.push(part.into()),
                _ => return Err("expected NAME=VALUE, such as count=4096".into()),
            }
        }
        Ok(Self(all))
    }
}

/// `NAME:key=value,...`, for a buffer or an image.
#[derive(Clone, Debug, Default)]
pub(super) struct Description {
    pub name: String,
    pub length: Option<u64>,
    pub size: Option<[u32; 3]>,
    pub format: Option<Format>,
    pub setting: Option<Setting>,
    pub file: Option<PathBuf>,
}

impl FromStr for Description {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, mut rest) = text.split_once([':', '=']).ok_or("expected NAME:KEY=VALUE, such as data:len=4096")?;
        let mut description = Self { name: name.trim().into(), ..Self::default() };
        loop {
            let (part, after) = rest.split_once(',').map_or((rest, None), |(part, after)| (part, Some(after)));
            let (key, value) = part.split_once('=').unwrap_or(("", part));
            let (key, value) = (key.trim().to_ascii_lowercase(), value.trim());
            let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
            let is_range = value.split_once("..").is_some_and(|(low, _)| is_number(low));
            match key.as_str() {
                "len" | "length" => {
                    let length = value.parse().ok().filter(|&length| length > 0);
                    description.length =
                        Some(length.ok_or(format!("len must be a positive whole number, not \"{value}\""))?);
                }
                "size" => description.size = Some(image_size(value)?),
                "format" => description.format = Some(value.parse().map_err(|error| format!("{error}"))?),
                "range" if !value.contains("..") => return Err("expected range=LOW..HIGH".into()),
                "range" | "const" => description.setting = Some(Setting::new(value)),
                "" if is_range || value.eq_ignore_ascii_case("iota") => description.setting = Some(Setting::new(value)),
                "" if is_number(value) => return Err(format!("say len={value} or const={value}")),
                "" if value.is_empty() => return Err("a key and a value are missing".into()),
                // A path may hold commas, so it ends the description.
                "" | "file" => {
                    let path = if key.is_empty() { rest } else { &rest[rest.find('=').map_or(0, |at| at + 1)..] };
                    description.file = Some(path.trim().into());
                    return Ok(description);
                }
                _ => return Err(format!("unknown key \"{key}\"; there are len, size, format, range, const and file")),
            }
            match after {
                Some(after) => rest = after,
                None => return Ok(description),
            }
        }
    }
}

/// The candidates that answer to `wanted`: by their first name if any does, else by another, else in any letter case.
pub(super) fn matching<T>(wanted: &str, candidates: &[T], names: impl Fn(&T) -> Vec<String>) -> Vec<usize> {
    let distance = |candidate| match names(candidate) {
        names if names[0] == wanted => Some(0),
        names if names.iter().any(|name| name == wanted) => Some(1),
        names => names.iter().any(|name| name.eq_ignore_ascii_case(wanted)).then_some(2),
    };
    let distances: Vec<_> = candidates.iter().map(distance).collect();
    let nearest = distances.iter().flatten().min().copied();
    (0..candidates.len()).filter(|&index| nearest.is_some() && distances[index] == nearest).collect()
}

/// The one candidate that answers to `wanted`. Its first name stands in messages.
pub(super) fn find<T>(
    kind: &str,
    wanted: &str,
    candidates: &[T],
    names: impl Fn(&T) -> Vec<String>,
) -> Result<usize, Error> {
    let list = |indices: Vec<usize>| match indices.is_empty() {
        true => "none".to_owned(),
        false => indices.into_iter().map(|i| names(&candidates[i]).swap_remove(0)).collect::<Vec<_>>().join(", "),
    };
    let found = matching(wanted, candidates, &names);
    Err(Error::Input(match found[..] {
        [only] => return Ok(only),
        [] => format!("{kind} \"{wanted}\" does not exist; the shader has {}", list((0..candidates.len()).collect())),
        _ => format!("{kind} \"{wanted}\" is ambiguous; say which of {}", list(found)),
    }))
}
