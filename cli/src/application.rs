//! What the commands that run an application share. Its streams are its own, so all that they say goes to standard error.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;

use spvhone_hwtests::application::{Application, Run};
use spvhone_layer::journal::Pipeline;
use spvhone_layer::{Settings, parse_size};

use crate::console;
use crate::exit::{Failure, Outcome, Status};
use crate::flags::OptimizerFlags;
use crate::guard::{self, Kind};

#[derive(clap::Args)]
#[command(next_help_heading = "Applications")]
pub struct ApplicationFlags {
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "APP", help_heading = None)]
    pub command: Vec<OsString>,
    /// End the application once it has presented this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
}

impl ApplicationFlags {
    pub fn open(&self) -> Result<Application, Failure> {
        Ok(Application::new(&self.command)?)
    }
}

/// Which of an application's shaders are changed, and where the results are kept.
#[derive(clap::Args)]
#[command(next_help_heading = "Applications")]
pub struct ShaderFlags {
    /// Use the modules in this folder that you have edited, or named ID.spv
    #[arg(long, value_name = "DIR")]
    replace: Option<PathBuf>,
    /// Change only these shaders: starts of ids, or parts of names
    #[arg(long, value_name = "SHADER", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave these shaders as they are
    #[arg(long, value_name = "SHADER", value_delimiter = ',')]
    skip: Vec<String>,
    /// Where optimized shaders are kept [default: ~/.cache/spvhone/shaders]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// The most that is kept there; 0 keeps nothing [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    cache_size: Option<u64>,
}

impl ShaderFlags {
    pub fn is_empty(&self) -> bool {
        (&self.replace, &self.cache, self.cache_size) == (&None, &None, None)
            && self.only.is_empty()
            && self.skip.is_empty()
    }

    pub fn settings(
        &self,
        optimizer: &OptimizerFlags,
        dump: Option<PathBuf>,
        frames: Option<u64>,
    ) -> Result<Settings, Failure> {
        let options = optimizer.options();
        if !(options.push_constants.is_empty() && options.spec_constants.is_empty()) {
            return Err(Failure::bad_input(
                "--assume-push and --assume-spec are about one shader, and an application gives each its own constants",
            ));
        }
        guard::check([(dump.as_deref(), Kind::Folder)], [])?;
        if let Some(folder) = self.replace.as_ref().filter(|&folder| Some(folder) != dump.as_ref()) {
            folder.read_dir().map_err(|error| Failure::bad_input(error).in_file(folder))?;
        }
        let Self { replace, only, skip, cache, cache_size } = self;
        Ok(Settings {
            target: optimizer.names_a_target().then_some(options.target),
            options,
            tuning: optimizer.tuning_file().filter(|_| optimizer.application_tuning().is_some()).map(PathBuf::from),
            dump,
            replace: replace.clone(),
            only: only.clone(),
            skip: skip.clone(),
            cache: cache.clone(),
            cache_size: *cache_size,
            frames,
            ..Settings::default()
        })
    }
}

pub fn say(line: impl Display) {
    console::tell(format!("spvhone: {line}"));
}

/// A pipeline's name, with the ids that `--only` and `--skip` take.
pub fn name(pipeline: &Pipeline) -> String {
    let ids = pipeline.shaders.join(" + ");
    if ids.starts_with(&pipeline.name) {
        ids
    } else if ids.is_empty() {
        pipeline.name.clone()
    } else {
        format!("{} ({ids})", pipeline.name)
    }
}

/// The application's exit code, and only if that is 0, how our own work went.
pub fn outcome(run: &Run, own: Outcome) -> Outcome {
    match (run.code, own) {
        (0, own) => own,
        (code, own) => {
            own.map(|_| Status::Application(code)).map_err(|failure| Failure::new(Status::Application(code), failure))
        }
    }
}
