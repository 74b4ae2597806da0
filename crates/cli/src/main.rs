//! The `sensemble` binary.

fn main() -> std::process::ExitCode {
    sensemble_cli::main(std::env::args_os().collect()).into()
}
