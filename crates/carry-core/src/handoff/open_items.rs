//! What is pending, asked and not to be retried in a task, from the digests of its spans.

use super::view::ListItem;
use crate::digest::{Digest, Questions, Undone};
use crate::language::is_alike;
use crate::model::{Timestamp, TodoStatus};
use crate::text::{clip, code, counted, one_line};

/// A page has room for no more noted dead ends than this.
const DEAD_ENDS: usize = 60;
/// A todo list that was not written through this many commits has been given up.
const COMMITS_PAST_A_LIST: usize = 2;

/// The open items of todo lists, a fresh plan and the background, and then a note on the lists that are out of date.
///
/// `digests` are in the order in which they were last worked on.
pub(super) fn pending(digests: &[&Digest]) -> (Vec<ListItem>, Option<ListItem>) {
    let mut lists: Vec<&Digest> = digests.iter().copied().filter(|digest| digest.progress.is_some()).collect();
    let Some(&latest) = lists.last() else { return (Vec::new(), None) };
    let written = |digest: &Digest| digest.todo_age.map_or(digest.ended, |age| age.written);
    lists.sort_by_key(|digest| written(digest));

    let (mut pending, mut outdated, mut most_commits) = (Vec::new(), Vec::new(), 0);
    // A later list overrules an earlier one for the items that it has too.
    let mut listed: Vec<&str> = Vec::new();
    for &digest in lists.iter().rev() {
        let others = digests.iter().filter(|other| !std::ptr::eq(**other, digest));
        let elsewhere = others.flat_map(|other| &other.commits).filter(|it| it.time > written(digest)).count();
        let commits = digest.todo_age.map_or(0, |age| age.commits) + elsewhere;
        let is_in_use = std::ptr::eq(digest, latest) && digest.todo_age.is_some_and(|age| age.is_in_use);
        let is_outdated =
            (commits >= COMMITS_PAST_A_LIST && !is_in_use) || digest.todo_age.is_some_and(|age| age.has_later_work);
        let is_overruled = |text: &str| listed.iter().any(|later| is_alike(later, text));
        for todo in digest.todos.iter().filter(|todo| todo.status != TodoStatus::Done && !is_overruled(&todo.text)) {
            let tag = match todo.status {
                _ if commits > 0 => Some("listed before the last commit"),
                _ if !std::ptr::eq(digest, latest) => Some("from an earlier session's list"),
                status => (status == TodoStatus::InProgress).then_some("in progress"),
            };
            if is_outdated {
                outdated.push(todo.text.as_str());
                most_commits = most_commits.max(commits);
            } else {
                pending.push(ListItem::new(&todo.text, tag));
            }
        }
        listed.extend(digest.todos.iter().map(|todo| todo.text.as_str()));
    }

    // A plan that is past has no steps.
    for step in latest.plan.iter().filter(|_| latest.todos.is_empty()).flat_map(|plan| &plan.steps) {
        pending.push(ListItem::new(step, Some("planned; no record says whether it is done")));
    }
    for command in &latest.running {
        pending.push(ListItem::new(code(command), Some("left running in the background")));
    }
    let note = format!(
        "An old todo list, not updated through {}, still had: {}",
        counted(most_commits, "later commit"),
        outdated.join("; ")
    );
    (pending, (!outdated.is_empty()).then(|| ListItem::new(note, None)))
}

/// The dead ends that were noted, the work that was `undone`, and what recent replies say was tried. Each is newest
/// first.
pub(super) fn dead_ends(digests: &[&Digest], undone: &[Undone]) -> Vec<ListItem> {
    let noted = digests.iter().flat_map(|digest| &digest.notes.dead_ends).rev();
    let noted = noted.map(|end| ListItem::new(&end.text, Some(&format!("dead end · {}", end.origin.label()))));
    let told = digests.iter().rev().take(3).flat_map(|digest| &digest.dead_ends);
    let told = told.filter(|text| !undone.iter().any(|undone| undone.remark.contains(text.as_str())));
    let mut items: Vec<ListItem> = Vec::new();
    let all = noted.take(DEAD_ENDS).chain(undone.iter().rev().map(undone_item));
    for item in all.chain(told.map(|text| ListItem::new(text, None))) {
        if !items.iter().any(|known| is_alike(&known.text, &item.text)) {
            items.push(item);
        }
    }
    items
}

/// It quotes both sides and sums nothing up, since only a part of the work may have been undone.
fn undone_item(undone: &Undone) -> ListItem {
    let files: Vec<String> = undone.files.iter().map(|file| code(file)).collect();
    let mut text = String::from(if undone.is_due { "To be undone" } else { "Undone" });
    text.extend((!files.is_empty()).then(|| format!(" in {}", files.join(", "))));
    text.push('.');
    // A reply such as "Done." does not say what the work was.
    let request = if undone.work.len() < 120 { undone.request.as_str() } else { "" };
    let parts = [
        ("Asked for", request),
        ("The work", &undone.work),
        (if undone.teammate.is_some() { "The teammate then" } else { "The user then" }, &undone.objection),
        ("The assistant then", &undone.remark),
    ];
    for (label, words) in parts.into_iter().filter(|(_, words)| !words.is_empty()) {
        text += &format!(" {label}: “{}”", clip(&one_line(words), 200));
    }
    let credit = undone.teammate.as_ref().map(|teammate| format!(" · {}", teammate.credit()));
    ListItem::new(text, Some(&format!("dead end{}", credit.unwrap_or_default())))
}

/// The assistant's questions that no later request of the task has settled.
pub(super) fn questions(digests: &[&Digest]) -> Vec<ListItem> {
    let mut open = Questions::default();
    for (at, digest) in digests.iter().enumerate().filter(|(_, digest)| !digest.questions.is_empty()) {
        let others = digests.iter().enumerate().filter(|(other, _)| *other != at);
        let mut heard: Vec<(Timestamp, String)> = Vec::new();
        for (other, request) in others.flat_map(|(other, digest)| digest.requests.iter().map(move |it| (other, it))) {
            heard.extend((other > at || request.time > digest.began).then(|| (request.time, request.typed())));
        }
        heard.sort_by_key(|(time, _)| *time);
        let mut own = digest.questions.clone();
        for (time, words) in &heard {
            own.hear(words, *time);
        }
        open.extend(&own);
    }
    open.texts().map(|text| ListItem::new(text, None)).collect()
}
