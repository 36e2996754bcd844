//! `novel completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::args::Arguments;
use super::outcome::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: Shell,
}

pub fn run(args: &Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Arguments::command(), "novel", &mut script);
    Outcome::plain(String::from_utf8_lossy(&script).into_owned())
}
