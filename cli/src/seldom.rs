//! Flags that are described to clap only where they may be needed. A build starts one process for each shader, and
//! describing every flag takes longer than optimizing a small one.

use std::ffi::OsString;

use clap::{ArgMatches, Args, Command, Error, FromArgMatches};

/// The name of the command that leaves them out.
const QUICK: &str = "quick";

/// A group of flags that builds seldom give. Its default must be what it is with none of them.
#[derive(Clone, Debug)]
pub struct Seldom<T>(T);

/// Parses without the seldom flags. Where that fails, the full parser has the answer or the right message.
pub fn parse_without<A: Args>(arguments: &[OsString]) -> Option<A> {
    A::from_arg_matches_mut(&mut A::augment_args(Command::new(QUICK)).try_get_matches_from(arguments).ok()?).ok()
}

impl<T> std::ops::Deref for Seldom<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Args + Default> Args for Seldom<T> {
    fn augment_args(command: Command) -> Command {
        if command.get_name() == QUICK { command } else { T::augment_args(command) }
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::augment_args_for_update(command)
    }
}

impl<T: Args + Default> FromArgMatches for Seldom<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let is_given = T::group_id().is_some_and(|group| matches.try_contains_id(group.as_str()).unwrap_or(false));
        if is_given { T::from_arg_matches(matches).map(Seldom) } else { Ok(Seldom(T::default())) }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        self.0.update_from_arg_matches(matches)
    }
}
