//! Which branch each turn of a session belongs to.

use std::cell::LazyCell;

use super::Context;
use crate::digest::Turn;
use crate::model::{BranchId, CallKind, Session, is_branch_name};
use crate::plugin::{Checkout, Head};
use crate::record::Lineage;
use crate::store::Snapshot;

/// The branch that was checked out when each turn ended, by today's name.
pub(crate) fn turn_branches(
    context: &Context,
    snapshot: &Snapshot,
    lineage: &Lineage,
    session: &Session,
    turns: &[Turn],
) -> Vec<BranchId> {
    let git = &context.git;
    let key = session.key();
    let stored = snapshot.local_sessions().get(&key).map_or(&[][..], |local| &local.branches);
    let stored_until = snapshot.record().sessions.get(&key).map(|known| known.updated);
    let mut branches = Vec::with_capacity(turns.len());
    for run in turns.chunk_by(|turn, next| turn.folder == next.folder) {
        let place = run[0].folder.and_then(|folder| context.project.place_of(session, folder));
        let Some((place, repository)) = place.zip(git.repository()) else {
            branches.extend(run.iter().map(|_| git.head.clone()));
            continue;
        };
        let checkouts = LazyCell::new(|| git.checkouts(&place.root));
        let last_resort = LazyCell::new(|| {
            // While git cannot be read, a guess must not be stored as a turn's branch.
            let unknown = Some(git.head.clone()).filter(|head| *head == BranchId::unknown());
            // Some clients record only the branch that a session began on, so the last that was stored goes first.
            (unknown.or_else(|| stored.last().map(|(_, branch)| branch.clone())))
                .or_else(|| session.branch.as_deref().filter(|name| is_branch_name(name)).map(BranchId::named))
                .or_else(|| Some(repository.head_of(&place.root).ok()??.branch()))
                .unwrap_or_else(|| git.head.clone())
        });
        for turn in run {
            let was_stored = || {
                let last = stored.iter().rfind(|(from, _)| *from <= turn.ended && Some(turn.ended) <= stored_until);
                last.map(|(_, branch)| branch.clone())
            };
            let name = recorded(turn).or_else(was_stored).or_else(|| checked_out(&checkouts, turn));
            let name = lineage.name_now(name.as_ref().unwrap_or_else(|| &last_resort), turn.ended).clone();
            branches.push(git.history(&name).renamed_to.as_deref().map_or(name, BranchId::named));
        }
    }
    branches
}

/// The branch that a session ended on in this project, as far as that can be told without reading it.
pub(crate) fn last_branch(context: &Context, snapshot: &Snapshot, lineage: &Lineage, session: &Session) -> BranchId {
    let folder = session.folders().rfind(|folder| context.project.place_of(session, folder).is_some());
    let end = Turn { number: 1, began: session.updated, ended: session.updated, folder, events: &[] };
    turn_branches(context, snapshot, lineage, session, &[end]).remove(0)
}

/// The branch that the session's own records name.
fn recorded(turn: &Turn) -> Option<BranchId> {
    let last = turn.events.iter().rfind(|event| event.time.is_none_or(|time| time <= turn.ended))?;
    last.branch.as_deref().map(BranchId::named)
}

fn checked_out(checkouts: &[Checkout], turn: &Turn) -> Option<BranchId> {
    let before = checkouts.iter().rfind(|checkout| came_before_end(checkout, turn)).map(|checkout| &checkout.to);
    before.or(checkouts.first().map(|checkout| &checkout.from)).map(Head::branch)
}

/// Git dates a switch to the second. If that is the second in which the turn ended, the switch counts as earlier when
/// the turn itself ran it, or when the whole turn lies in that second. Otherwise the user waited for the turn to end.
fn came_before_end(checkout: &Checkout, turn: &Turn) -> bool {
    let is_unclear = checkout.time.millis() == turn.ended.millis() / 1000 * 1000;
    if is_unclear { turn.began >= checkout.time || switches(turn) } else { checkout.time <= turn.ended }
}

fn switches(turn: &Turn) -> bool {
    turn.calls().any(|call| {
        call.kind == CallKind::Shell
            && call.subject.split_whitespace().any(|word| matches!(word, "checkout" | "switch"))
    })
}
