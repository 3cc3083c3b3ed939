//! Redacts any text, twice, and with a key planted in it.
#![no_main]

use std::sync::LazyLock;

use carry_core::Redactor;

const RANDOM: &str = "q7Zt3Lw9Xk2Vb8Nr5Hd1Fs6Gm4Jc0PyAeUoI";

static REDACTOR: LazyLock<Redactor> =
    LazyLock::new(|| Redactor::new().with_project("/home/dev/shop").with_home(r"C:\Users\Zoë"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let once = REDACTOR.redact(&text);
    assert_eq!(REDACTOR.redact(&once), once);

    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let masked = REDACTOR.redact(&format!("{before} ghp_{RANDOM} {after}"));
    // The fuzzer learns the strings that the target compares, so it may write this one itself.
    assert!(text.contains(&RANDOM[..6]) || !masked.contains(RANDOM), "{masked:?}");
});
