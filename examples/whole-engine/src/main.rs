//! Saves a handoff of this project's newest session, from whichever assistant, and prints its path.

use std::env;
use std::error::Error;

use carry_core::{Engine, Host, Options, Update};
use carry_git::GitRepository;
use carry_providers::{Catalog, Registry};

fn main() -> Result<(), Box<dyn Error>> {
    let host = Host::from_vars(env::vars_os()).ok_or("the home folder is not known")?;
    let cwd = env::current_dir()?;

    let repository = GitRepository::discover(&cwd, &host)?.map(|git| Box::new(git) as _);
    let engine = Engine::new(host.clone(), &cwd, repository, Options::default())?;
    let catalog = Catalog::new(Registry::builtin(), host);

    let session = catalog.current_in(&engine).map_err(|error| error.to_string())?;
    let handoff = engine.update(Update::new().session(session))?;
    for warning in engine.take_warnings() {
        eprintln!("warning: {warning}");
    }
    println!("{}", handoff.path.display());
    Ok(())
}
