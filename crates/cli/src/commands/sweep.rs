use anyhow::{Result, bail};

use crate::Outcome;

#[derive(clap::Args)]
#[command(hide = true)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        bail!("sweep is not built yet")
    }
}
