//! Waits for an application, and passes signals on to it meanwhile.

use std::io;
use std::process::{Child, ExitStatus};

#[cfg(target_os = "linux")]
use signal_hook::iterator::{SignalsInfo, exfiltrator::WithRawSiginfo};

pub struct Ending {
    pub status: ExitStatus,
    /// The number and the name of the signal that ended it.
    pub signal: Option<(i32, String)>,
    /// Whether the user asked it to stop.
    pub was_interrupted: bool,
}

#[derive(Default)]
pub struct Waiter {
    #[cfg(target_os = "linux")]
    signals: Option<SignalsInfo<WithRawSiginfo>>,
}

impl Waiter {
    /// Handlers are set only now, so that the child inherits what this process did, such as from `nohup`.
    #[cfg(target_os = "linux")]
    pub fn wait(&mut self, mut child: Child) -> io::Result<Ending> {
        use std::os::unix::process::ExitStatusExt;

        use nix::sys::signal::{Signal, kill};
        use nix::unistd::Pid;
        use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

        let signals = match &mut self.signals {
            Some(signals) => signals,
            none => none.insert(SignalsInfo::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?),
        };
        let mut was_interrupted = false;
        loop {
            let ended = child.try_wait()?;
            for signal in if ended.is_some() { signals.pending() } else { signals.wait() } {
                was_interrupted |= matches!(signal.si_signo, SIGINT | SIGTERM);
                // What comes from the terminal has reached the application too.
                if ended.is_none() && signal.si_signo != SIGCHLD && signal.si_code <= 0 {
                    _ = kill(Pid::from_raw(child.id() as i32), Signal::try_from(signal.si_signo).ok());
                }
            }
            if let Some(status) = ended {
                let name =
                    |signal| Signal::try_from(signal).map_or(format!("signal {signal}"), |known| known.to_string());
                return Ok(Ending {
                    status,
                    signal: status.signal().map(|signal| (signal, name(signal))),
                    was_interrupted,
                });
            }
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn wait(&mut self, mut child: Child) -> io::Result<Ending> {
        Ok(Ending { status: child.wait()?, signal: None, was_interrupted: false })
    }
}
