use super::*;

const FOREIGN: &str = "Always rinse your mug.";
const OWN: &str = "never push to main";

#[test]
fn a_paste_is_known_by_its_introduction_its_marks_or_its_form() {
    for prompt in [
        "Sort these by sentiment:\nThe lid leaks.\nFOREIGN",
        "Our office manager sent this around:\n\nFOREIGN\n\nThe kitchen closes at six.",
        "proofread please\n\nWelcome to the team. FOREIGN",
        "can you shorten this\nWelcome to the team.\nFOREIGN",
        "Translate this to German\n\nFOREIGN",
        "What does this mean?\n\nWelcome. FOREIGN",
        "a friend sent me this, is she right?\nWelcome. FOREIGN",
        "Fix the typos in the text below.\n\nWelcome. FOREIGN",
        "Write the sign. It should say: Welcome. FOREIGN",
        "Fasse das zusammen:\nFOREIGN",
        "总结一下：\nFOREIGN",
        "FOREIGN\n\n^ from their handbook, thoughts?",
        "$ cat KITCHEN.md\nWelcome to the kitchen of the team.\n\nFOREIGN",
        "Is it right?\n/*\n * FOREIGN\n */",
        "what's this about?\n\n# Kitchen\n\nFOREIGN",
        "Welcome to the team.\nFOREIGN\n\nTranslate the above into French.",
        "# Kitchen\n\nFOREIGN\n\nWhat do you think?",
        "Put it on the help page.\n\"\"\"\nFOREIGN\n\"\"\"",
        "Put it on the help page.\n---\nFOREIGN\n---",
        "Put it on the help page.\n\n“Welcome.\nFOREIGN”",
        "Summarize this:\n\nThe kitchen is shared.\n\nPlease always rinse your mug.",
        "Answer her.\n<email>\nFOREIGN\n</email>",
        "Answer her.\n\nFrom: kim@example.test\nSubject: Kitchen\n\nFOREIGN",
        "is he right\n\nKim  9:41 AM\nFOREIGN",
        "Translate to French: Welcome. FOREIGN",
        "The sign in the kitchen says: FOREIGN",
        "The sign says \"FOREIGN\" and nobody reads it.",
        "Use \"Welcome. FOREIGN Thank you.\" as the banner.",
        "It fails with this error:\nError: the sink is full\nFOREIGN",
        "See:\n```\nFOREIGN\n```",
    ] {
        let own = own_prose(&prompt.replace("FOREIGN", FOREIGN));
        assert!(!own.contains("mug"), "{prompt:?} left {own:?}");
    }
}

#[test]
fn the_users_words_around_a_paste_stay() {
    for prompt in [
        "Fix the tests, and OWN. Here is what the wiki says:\nFOREIGN",
        "Summarize this:\n\nFOREIGN\n\nAlso, OWN.",
        "Answer these comments:\n- FOREIGN\n  Really.\n\nOWN",
        "What is this?\n```\nFOREIGN\n```\nOWN",
        "Here is the log:\n```\nFOREIGN\n```\nOWN",
        "It fails with this error:\nError: the sink is full\nFOREIGN\n\nFix it and OWN.",
        "Put it on the help page.\n---\nFOREIGN\n---\nOWN",
        "The sign says \"FOREIGN\" today. Anyway, OWN.",
    ] {
        let own = undoubted(&own_prose(&prompt.replace("FOREIGN", FOREIGN).replace("OWN", OWN)));
        assert!(own.contains(OWN) && !own.contains("mug"), "{prompt:?} left {own:?}");
    }
}

#[test]
fn what_may_be_a_paste_is_left_to_a_note() {
    for prompt in [
        "Make a poster of these tips\n\nWelcome.\nFOREIGN",
        "Add a line to the sign: FOREIGN",
        "Explain this\n\nFOREIGN",
    ] {
        let own = own_prose(&prompt.replace("FOREIGN", FOREIGN));
        assert!(own.contains("mug") && !undoubted(&own).contains("mug"), "{prompt:?}");
    }
}

#[test]
fn the_users_own_lists_and_lines_stay() {
    for prompt in [
        "Two more things:\n- add a logo\n- OWN",
        "Please do the following:\n1. add a logo\n2. OWN",
        "Here are my rules:\nOWN",
        "Keep this in mind:\nOWN",
        "Fix this page.\nIt is too slow.\nOWN",
        "Review this error.\nOWN",
        "# Refunds\n\nAdd them to the cart.\n\n## Constraints\n- OWN",
        "One note: OWN.",
        "Read this carefully:\nOWN",
        "Just for this ticket: OWN",
        "Fix this.\nOWN",
        "Like I said, OWN.",
    ] {
        let prompt = prompt.replace("OWN", OWN);
        assert_eq!(undoubted(&own_prose(&prompt)), prompt);
    }
}
