//! `sensemble completions`.

use clap::Args;
use clap_complete::Shell;

use crate::terminal::Outcome;

#[derive(Args)]
pub struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

impl Completions {
    pub fn call(self, mut command: clap::Command) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "sensemble", &mut script);
        Ok(String::from_utf8(script)?)
    }
}
