//! `sensemble completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Arguments, Outcome};

#[derive(Args)]
pub struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

impl Completions {
    pub fn call(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "sensemble", &mut script);
        Ok(String::from_utf8(script)?)
    }
}
