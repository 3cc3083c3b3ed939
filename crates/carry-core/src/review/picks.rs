//! The choices that the user made in passing, in the words of a request.

use super::work::TaskWork;
use crate::digest::Request;
use crate::language::{Rethink, picks_in, reason_after, shared_topics, wishes_in, without_reason};
use crate::text::{key, one_line};

pub(super) struct Pick<'a> {
    pub(super) request: &'a Request,
    pub(super) sentence: String,
    /// The sentence after it, if that gives the reason.
    pub(super) reason: Option<String>,
    /// Whether the user went back on it.
    pub(super) is_superseded: bool,
}

/// Those of a task, oldest first.
pub(super) fn picks<'a>(task: &'a TaskWork) -> Vec<Pick<'a>> {
    let work = &task.view.work;
    let requests = Vec::from_iter(work.requests.iter().filter(|request| request.time <= task.until));
    let words = Vec::from_iter(requests.iter().map(|request| request.own_prose()));
    let mut picks = Vec::new();
    for (at, request) in requests.into_iter().enumerate() {
        let undone = work.undone.iter().filter(|undone| undone.time >= request.time && !undone.request.is_empty());
        let is_undone = undone.map(|undone| key(&undone.request)).any(|it| key(&request.typed()).starts_with(&it));
        for sentence in picks_in(&words[at]).into_iter().filter(|it| !wishes_in(it).is_empty()).map(one_line) {
            let goes_back = |(distance, later): (usize, &String)| {
                let is_about_it = |words: &str| shared_topics(without_reason(words), without_reason(&sentence)) > 0;
                picks_in(later).into_iter().any(|other| is_about_it(other) && one_line(other) != sentence)
                    || match Rethink::of(later) {
                        Some(Rethink::Unnamed) if distance == 0 => true,
                        rethink => rethink.is_some() && is_about_it(later) && !later.contains(&sentence),
                    }
            };
            let is_superseded = is_undone || words[at + 1..].iter().enumerate().any(goes_back);
            picks.push(Pick { request, reason: reason_after(&sentence, &words[at]), sentence, is_superseded });
        }
    }
    picks
}
