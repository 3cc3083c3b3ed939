//! The `carry` program.

fn main() -> std::process::ExitCode {
    carry_cli::Cli::new(carry_providers::Registry::builtin()).run()
}
