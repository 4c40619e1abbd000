use anyhow::{Result, bail};

use crate::Outcome;

#[derive(clap::Args)]
#[command(hide = true)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        bail!("export is not built yet")
    }
}
