//! The store under many processes at once, and under sudden death.

use std::process::{Child, Stdio};
use std::thread;
use std::time::Instant;

use crate::harness::{World, section, uuid};

fn spawn(world: &World, args: &[&str]) -> Child {
    world.carry(args).command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn logged(world: &World) -> Vec<String> {
    let log = world.carry(&["decisions", "--json"]).json();
    log.as_array().unwrap().iter().map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn sixteen_writers_at_once_lose_no_decision() {
    let world = World::with_git();
    let texts: Vec<_> = (10..58).map(|number| format!("Shard {number} goes on its own disk")).collect();
    thread::scope(|scope| {
        for own in texts.chunks(3) {
            scope.spawn(|| {
                for text in own.iter() {
                    world.carry(&["decide", text]).ok();
                }
            });
        }
    });
    let mut log = logged(&world);
    log.sort();
    assert_eq!(log, texts);
}

#[test]
fn two_hundred_kills_leave_a_store_that_opens() {
    let world = World::with_git();
    let mut session =
        world.claude(&uuid(1)).user("Add refunds to the cart. Never touch the migrations.").reply("Begun.");
    session.save();
    let mut finished = Vec::new();
    let started = Instant::now();
    world.carry(&["handoff"]).ok();
    let mut lifetime = started.elapsed();

    let mut seed = 0x2545_f491_4f6c_dd1d_u64;
    let (mut round, mut kills) = (0, 0);
    while kills < 200 {
        round += 1;
        let text = format!("Shard {round} goes on its own disk");
        let decides = round % 2 == 0;
        if !decides {
            session = session.reply(&format!("Step {round} is done."));
            session.save();
        }
        let mut child = if decides { spawn(&world, &["decide", &text]) } else { spawn(&world, &["handoff"]) };
        // Writing comes late in a run, so the moments are drawn from its second half.
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        thread::sleep(lifetime.mul_f64(0.5 + f64::from((seed >> 48) as u16) / 131_072.0));
        let ended = child.try_wait().unwrap();
        child.kill().unwrap();
        let status = child.wait().unwrap();
        assert!(ended.is_none_or(|status| status.success()), "round {round} failed by itself");

        // The estimate of a run's length follows the machine, so that about one run in six gets to finish.
        if status.success() {
            finished.extend(decides.then_some(text));
            lifetime = lifetime.mul_f64(0.9);
        } else {
            kills += 1;
            lifetime = lifetime.mul_f64(1.02);
        }
        let handoff = world.read(".carry/handoff.md");
        assert!(handoff.contains("Never touch the migrations") && !section(&handoff, "Session notes").is_empty());
    }

    let output = world.carry(&["handoff"]).ends_with(0);
    assert_eq!(output.stderr, "");
    assert!(
        world
            .files()
            .iter()
            .all(|(path, _)| !path.starts_with(&world.project) || path.extension().is_none_or(|end| end != "tmp"))
    );
    let log = logged(&world);
    assert!(finished.iter().all(|text| log.contains(text)));
    assert_eq!(log.iter().filter(|text| text.contains("migrations")).count(), 1);
    assert!(!world.read(".carry/handoff.md").contains("· edited"));
}
