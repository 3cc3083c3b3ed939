//! Records where branches come from and what becomes of them, while git's reflogs still say.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::model::BranchId;
use crate::plugin::BranchHistory;
use crate::project::Context;
use crate::record::{Branch, Lineage, Rename};
use crate::store::Draft;

/// Brings what the record says of these branches, and of their ancestors, up to date with git.
pub(crate) fn follow(context: &Context, draft: &mut Draft, names: impl IntoIterator<Item = BranchId>) {
    let mut followed = BTreeSet::new();
    let mut due = Vec::from_iter(names);
    due.retain(|name| followed.insert(name.clone()));
    while !due.is_empty() {
        context.git.load_histories(&due);
        retire_reused(context, draft, &due);
        follow_renames(context, draft, &due);
        follow_renames_elsewhere(context, draft, &due);
        let lineage = Lineage::new(draft.record());
        let branches: Vec<Branch> = due.iter().filter_map(|name| branch_fact(context, &lineage, name)).collect();
        for branch in branches {
            draft.put(branch);
        }
        let lineage = Lineage::new(draft.record());
        let parents = due.iter().filter_map(|name| lineage.parent(name)).map(|(parent, _)| parent.clone());
        due = parents.filter(|parent| followed.insert(parent.clone())).collect();
    }
}

/// The branch that a user means by `name`. It is an error if neither the record nor git has one.
pub(crate) fn stored_branch(context: &Context, draft: &mut Draft, name: &str) -> Result<BranchId> {
    let branch = BranchId::named(name);
    let is_on_record = Lineage::new(draft.record()).origin(&branch).is_some();
    if !is_on_record && context.git.history(&branch).tip.is_none() {
        return Err(context.project.no_handoff(&branch));
    }
    follow(context, draft, [branch.clone()]);
    Ok(branch)
}

/// Gives each deleted branch whose name another has taken a name that git does not allow.
fn retire_reused(context: &Context, draft: &mut Draft, names: &[BranchId]) {
    let lineage = Lineage::new(draft.record());
    let mut renames = Vec::new();
    let mut retired = Vec::new();
    for name in names {
        if let Some(reused) = context.git.name_reused(&lineage, name) {
            let [by_day, by_moment] =
                [reused.date(), reused.to_string()].map(|time| BranchId::named(&format!("{name} until {time}")));
            let to = if lineage.branch(&by_day).is_none() { by_day } else { by_moment };
            renames.push(Rename { from: name.clone(), to, time: reused.plus_millis(-1) });
            let own_commit = context.git.history(name).namesake_commit.clone();
            // The earlier branch may have come and gone before carry first ran.
            let visit = context.git.first_visit(name).filter(|visit| visit.time < reused);
            if let Some(visit) = visit.filter(|_| lineage.branch(name).is_none_or(|known| known.since >= reused)) {
                let parent = Some(visit.from.branch()).filter(|parent| parent != name);
                retired.push(Branch {
                    name: name.clone(),
                    since: visit.time,
                    parent,
                    start: None,
                    own_commit,
                    pulled_from: None,
                    former_names: Vec::new(),
                });
            } else if let Some(known) =
                lineage.branch(name).filter(|known| known.since < reused && own_commit.is_some())
            {
                // Its last commit may have been made since carry last ran.
                retired.push(Branch { own_commit, ..known.clone() });
            }
        }
    }
    for rename in renames {
        draft.rename(rename);
    }
    for branch in retired {
        draft.put(branch);
    }
}

fn follow_renames(context: &Context, draft: &mut Draft, names: &[BranchId]) {
    let git = &context.git;
    let lineage = Lineage::new(draft.record());
    let is_known = |name: &BranchId| lineage.branch(name).is_some();
    // A name that is new to the record may be the new name of any branch that it has.
    let first_new = names.iter().find(|name| !is_known(name) && name.name().is_some() && **name != BranchId::unknown());
    let candidates: Vec<&BranchId> = match first_new {
        Some(_) => lineage.names().collect(),
        None => names.iter().filter(|name| is_known(name)).collect(),
    };
    git.load_histories(candidates.iter().copied());
    let mut renames: Vec<Rename> = Vec::new();
    for from in candidates {
        let to = match from.name() {
            Some(_) => git.history(from).renamed_to.as_deref().map(BranchId::named),
            // The work from before `git init` belongs to the first branch.
            None => first_new.cloned(),
        };
        if let Some(to) = to.filter(|to| !is_known(to) && renames.iter().all(|rename| rename.to != *to)) {
            renames.push(Rename { from: from.clone(), to, time: context.now });
        }
    }
    for rename in renames {
        draft.rename(rename);
    }
}

/// Follows a rename in another of the user's clones, once git has brought the new name here.
fn follow_renames_elsewhere(context: &Context, draft: &mut Draft, names: &[BranchId]) {
    let renamed = draft.record().branches.iter().filter(|it| !it.former_names.is_empty() && names.contains(&it.name));
    // A branch that was made here has a parent, and only happens to have that name.
    let has_come = |branch: &&Branch| {
        let history = context.git.history(&branch.name);
        history.tip.is_some() && history.parent.is_none()
    };
    let renames = renamed.filter(has_come).flat_map(|branch| {
        branch.former_names.iter().map(|(from, time)| Rename {
            from: from.clone(),
            to: branch.name.clone(),
            time: *time,
        })
    });
    for rename in Vec::from_iter(renames) {
        let lineage = Lineage::new(draft.record());
        // People rename `main` to move their commits off it, and it then goes on everywhere under its old name.
        let is_due =
            lineage.parent(&rename.from).is_some() && *lineage.name_now(&rename.from, rename.time) == rename.from;
        if is_due && rename.from != rename.to {
            draft.rename(rename);
        }
    }
}

/// The fact that is due for a branch. `None` if the record has it as it is, or has it under a later name.
fn branch_fact(context: &Context, lineage: &Lineage, name: &BranchId) -> Option<Branch> {
    let history = context.git.history(name);
    let own_commit = history.own_commits.first().cloned();
    match lineage.branch(name) {
        Some(known) => {
            (own_commit.is_some() && own_commit != known.own_commit).then(|| Branch { own_commit, ..known.clone() })
        }
        None if history.renamed_to.is_some() && lineage.freed(name).is_some() => None,
        // It is another clone's branch, of which git knows nothing here.
        None if *history == BranchHistory::default() && lineage.origin(name).is_some() && *name != context.git.head => {
            None
        }
        None => Some(Branch { own_commit, ..trace(context, lineage, name, &history) }),
    }
}

/// Works out when a branch began, and from which other.
fn trace(context: &Context, lineage: &Lineage, name: &BranchId, history: &BranchHistory) -> Branch {
    let git = &context.git;
    let first_visit = git.first_visit(name);
    // The first switch to it shows its parent only if that is when it was made.
    let made = first_visit.filter(|visit| {
        let is_at_once = |created| visit.time >= created && visit.time.since(created).as_secs() <= 1;
        visit.to.branch() == *name && history.created.is_none_or(is_at_once)
    });
    let began = made
        .as_ref()
        .map(|checkout| checkout.time)
        .or(history.created)
        .map_or(context.now, |time| context.latest(time));
    // Up to the time at which another branch gave this name up, the name means that other branch.
    let since = lineage.freed(name).map_or(began, |freed| began.max(freed.plus_millis(1)));
    let parent = (history.parent.as_deref().map(BranchId::named))
        .or(made.map(|checkout| checkout.from.branch()))
        .or_else(|| git.state()?.as_ref().ok()?.base.as_deref().map(BranchId::named));
    let parent = parent.map(|parent| match &git.history(&parent).renamed_to {
        Some(today) if lineage.branch(lineage.name_now(&parent, since)).is_none() => BranchId::named(today),
        _ => parent,
    });
    let parent = parent.filter(|parent| parent != name && name.name().is_some());
    Branch {
        name: name.clone(),
        since,
        parent,
        start: history.start.clone(),
        own_commit: None,
        pulled_from: None,
        former_names: Vec::new(),
    }
}
