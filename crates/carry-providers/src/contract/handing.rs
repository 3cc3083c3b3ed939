//! Checks how a provider hands a handoff over: at a launch, and through hooks.

use std::ffi::OsString;
use std::fs;

use carry_core::launch::Request;
use carry_core::{Engine, Locator, Options, PromptKind, Provider, Session, Transcript, Update};

use super::{Checked, Scratch, breach, ensure};

const GOAL: &str = "Rename the zebra module";

pub(super) fn launch(provider: &dyn Provider, scratch: &Scratch) -> Checked {
    let Some(launcher) = provider.launcher() else { return Ok(()) };
    let project = scratch.folder.path().join("project");
    fs::create_dir(&project).map_err(breach)?;
    let engine = Engine::new(scratch.host.clone(), &project, None, Options::default()).map_err(breach)?;
    let mut session = Session::new(provider.id(), "1", Locator::new("session"));
    session.cwd = Some(engine.root().to_owned());
    let mut transcript = Transcript::new(provider.label(), session.clone());
    transcript.prompt(PromptKind::Typed, GOAL);
    let handoff = engine.update(Update::new().transcript(transcript)).map_err(breach)?;
    let handover = engine.hand_over(&handoff, provider.id()).map_err(breach)?;

    let args = [OsString::from("--option"), "two words".into()];
    let mut request = Request::new(&scratch.host, &handover, engine.root());
    // A target that starts no program, such as the clipboard, takes no arguments.
    request.args = if launcher.programs().is_empty() { &[] } else { &args };
    let before = scratch.files()?;
    let launch = launcher.start(&request).map_err(|error| format!("`start` failed: {error}"))?;
    ensure(scratch.files()? == before, "`start` wrote a file itself, which it would also do in a dry run")?;

    let texts = launch.args.iter().map(|arg| arg.to_string_lossy().into_owned());
    let texts = texts.chain(launch.files.iter().map(|(_, text)| text.clone())).chain(launch.clipboard.clone());
    let text = texts.collect::<Vec<_>>().join("\n");
    let name = handover.path.file_name().unwrap_or_default().to_string_lossy();
    ensure(
        text.contains(GOAL) || text.contains(&*name),
        "`start` gives the assistant neither the handoff nor its path",
    )?;

    let passes = |given: &[OsString]| given.windows(args.len()).any(|given| given == args);
    ensure(launcher.programs().is_empty() || passes(&launch.args), "`start` drops the user's arguments")?;
    let resumed = launcher.resume(&session, &args).ok().flatten();
    ensure(resumed.is_none_or(|launch| passes(&launch.args)), "`resume` drops the user's arguments")
}

pub(super) fn hooks(provider: &dyn Provider, scratch: &Scratch) -> Checked {
    let Some(integration) = provider.integration() else { return Ok(()) };
    let nested = "[".repeat(10_000);
    let mistyped = r#"{"hook_event_name":["SessionStart"],"session_id":7,"cwd":null,"transcript_path":{}}"#;
    for payload in ["", "null", "{}", "[]", "é", r#"{"hook_event_name":"Sess"#, mistyped, &nested] {
        integration.event(&scratch.host, payload);
    }
    Ok(())
}
