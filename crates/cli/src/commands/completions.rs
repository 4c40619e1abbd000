use anyhow::Result;
use clap::CommandFactory;

use crate::{Cli, Outcome, output};

/// Prints a shell's completion script.
#[derive(clap::Args)]
pub(crate) struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "brimful", &mut script);
        output::raw(|out| out.write_all(&script))?;
        Ok(Outcome::Done)
    }
}
