//! The whole of carry, with aider among its assistants.

use carry_providers::Registry;

fn main() -> std::process::ExitCode {
    carry_cli::Cli::new(Registry::builtin().with(example_aider::Aider)).run()
}
