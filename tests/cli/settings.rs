//! Settings files and variables.

use crate::harness::World;

#[test]
fn a_faulty_file_is_named_with_its_line() {
    let world = World::new();
    world.write("~/.config/carry/config.toml", "\u{feff}budget = 9000\r\nkeep_days = \"30\"\r\n");
    let stderr = world.stable(&world.carry(&["list"]).fails(1));
    assert!(stderr.contains("config.toml:2: `keep_days` must be a whole number from 0 up, without quotes"), "{stderr}");
}
