//! The prompt: a debugger that drives the same event loop as `sim run`, and travels in time by replaying it.

mod commands;
mod console;
mod help;
mod interrupt;
mod moving;
mod probes;
mod script;
mod session;
mod terminal;
mod timeline;
mod travel;
mod trouble;
mod views;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use console::Console;
use interrupt::Interrupt;
use session::Session;
pub use timeline::Launch;

const NOTHING_RAN: u8 = 2;

/// Needs a stack of `limits::STACK_BYTES`.
pub fn run(launch: Launch) -> ExitCode {
    let interactive = io::stdin().is_terminal();
    let console = Console::standard(interactive);
    let interrupt = Interrupt::default();
    interrupt.listen(interactive);
    let mut session = match Session::open(launch, console.clone(), interrupt) {
        Ok(session) => session,
        Err(trouble) => {
            console.complain(&trouble);
            return ExitCode::from(NOTHING_RAN);
        }
    };
    let succeeded = if interactive {
        terminal::converse(&mut session).inspect_err(|trouble| console.complain(trouble)).is_ok()
    } else {
        session.follow(io::stdin().lock());
        !session.any_failed
    };
    console.flush();
    // Freeing a large model piece by piece would only delay the exit.
    std::mem::forget(session);
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
