//! The commands that give a handoff say how many masks it has.

use crate::harness::{World, fake_secret, uuid};

#[test]
fn the_number_of_masks_is_told_on_stderr() {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Call the API with ACME-12345678 and add refunds.").reply("Added.").save();
    world.stand_in("codex", "");
    let commands = [
        &["handoff"][..],
        &["handoff", "--json"],
        &["handoff", "--stdout"],
        &["handoff", "--stdout", "--json"],
        &["to", "codex", "--dry-run"],
        &["to", "codex"],
    ];
    for args in commands {
        assert!(!world.carry(args).ends_with(0).stderr.contains("Masked"));
    }
    let secret = fake_secret();
    for (reply, told) in [
        (format!("Deploy with {secret}."), "Masked 1 secret in the handoff.\n"),
        (format!("Deploy ACME-1 with {secret}."), "Masked 2 secrets in the handoff.\n"),
    ] {
        let world = World::with_git();
        world.stand_in("codex", "");
        world.write(".carry.toml", "[redact]\nextra_patterns = ['ACME-\\d+']\n");
        world.claude(&uuid(1)).user("Add refunds to the cart.").reply(&reply).save();
        for args in commands {
            let output = world.carry(args).ends_with(0);
            assert!(output.stderr.contains(told) && !output.stdout.contains("Masked"), "{args:?}: {}", output.stderr);
        }
    }
}
