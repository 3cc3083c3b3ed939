//! Finds the spans whose work another session has a copy of, as a fork has, or a session that went on under a new id.

use crate::digest::Digest;

/// Leaves out each of `digests` that a later one repeats whole, so that its calls and edits count once. They are in the
/// order of their ends.
pub(super) fn drop_repeated(digests: &mut Vec<&Digest>) {
    let all = digests.clone();
    let mut later = &all[..];
    digests.retain(|digest| {
        later = &later[1..];
        !later.iter().any(|copy| repeats(copy, digest))
    });
}

/// Whether `copy` began with `original`, to the millisecond, and has all that it has. If both have gone on since, each
/// has something that the other lacks.
fn repeats(copy: &Digest, original: &Digest) -> bool {
    let has_last_request = || {
        original.requests.last().is_some_and(|last| {
            let same = copy.requests.iter().find(|it| (it.time, &it.pieces) == (last.time, &last.pieces));
            same.is_some_and(|same| same.reply.is_some() || last.reply.is_none())
        })
    };
    let has_calls = |(tool, calls): &(String, usize)| {
        copy.activity.counts.iter().any(|(copied, count)| copied == tool && count >= calls)
    };
    let has_files = || {
        original.files.0.iter().all(|file| {
            copy.files.0.iter().any(|it| (&it.path, it.since) == (&file.path, file.since) && it.edits >= file.edits)
        })
    };
    copy.began == original.began
        && has_last_request()
        && original.activity.counts.iter().all(has_calls)
        && has_files()
        && original.commits.iter().all(|commit| copy.commits.iter().any(|it| it.time == commit.time))
}
