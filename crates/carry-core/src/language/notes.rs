//! The notes with which an assistant points out what no pattern can judge.

/// Asks an assistant for notes. It is one line, so that a reply which repeats it has no note.
pub const NOTE_REQUEST: &str = "For carry's handoffs, when one of these rare things happens, end that reply with its \
    note on a line of its own. The user turns to unrelated work: `[carry] new task: TITLE`. The user states a rule or \
    preference meant for future tasks too, not just this one: `[carry] rule: \"THEIR EXACT WORDS\"`. They take one back: \
    `[carry] drop: \"THE RULE\"`. An approach failed and should not be retried: `[carry] dead end: WHAT AND WHY`. Most \
    replies need none.";
