//! Takes in what the other clones have pushed to a remote.

use std::collections::{BTreeMap, BTreeSet};

use super::operation::CommitOptions;
use super::push::reference;
use super::{Engine, Rule};
use crate::error::{Error, Result};
use crate::model::SessionKey;
use crate::plugin::Remote;
use crate::project::Context;
use crate::record::Tables;
use crate::sharing::{Arrival, Contents, REF_BYTES, Replacement, facts_by_clone, receive, session_mark, take_in};
use crate::store::{Received, SharingState, Transfer};
use crate::text::{clip, names, safe_line};

/// A remote may have this many refs of clones.
const REFS: usize = 1_000;
/// No more refs are taken in once the record has this many facts, since every command reads them all.
const FACTS: usize = 200_000;

/// What [`Engine::pull`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pulled {
    /// The refs that were new or had changed.
    pub refs: Vec<PulledRef>,
    /// Those that could not be used. What was pulled from them earlier stays.
    pub passed_over: Vec<PassedOver>,
    /// How many had not changed.
    pub unchanged: usize,
    /// How many are gone from the remote, and so from the record.
    pub removed: usize,
    /// The sessions that have been forgotten here, since the user had them forgotten in another clone.
    pub forgotten: Vec<SessionKey>,
    /// The rules that were not listed before: in force if they are the user's own, and otherwise suggested.
    pub new_rules: Vec<Rule>,
    /// Whether git knows no user here, so that no ref can count as the user's own.
    pub has_no_user: bool,
}

/// Another clone's ref that was taken in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PulledRef {
    /// Its full name.
    pub reference: String,
    /// Whom its commit names as the author. Whoever can push to the remote can name anyone.
    pub author: String,
    /// Whether that is the user.
    pub is_users: bool,
    /// All that it holds.
    pub contents: Contents,
}

/// A ref that could not be used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassedOver {
    /// Its full name.
    pub reference: String,
    /// Why, as a clause: "it is too large".
    pub reason: String,
}

/// Another clone's ref on the remote.
struct Offer {
    name: String,
    commit: String,
    /// What [`Received::reading`] is once it has been taken in.
    reading: String,
}

/// One pull, as far as it has got.
struct Pull<'a> {
    engine: &'a Engine,
    remote: &'a dyn Remote,
    /// What [`Received::remote`] is for its refs.
    remote_key: [String; 2],
    transfer: Transfer,
    /// By the clone that each belongs to.
    offers: BTreeMap<String, Offer>,
    /// The clones whose refs were refused.
    refused: BTreeSet<String>,
    report: Pulled,
}

impl Engine {
    /// Takes in every other clone's ref on `remote`, in the place of what it held before. A dry run refuses.
    ///
    /// What another author asked for is shown as theirs, and their rules are only suggested. A ref that is damaged, too
    /// large or of a newer format is passed over. With nothing new, nothing is downloaded.
    pub fn pull(&self, remote: &dyn Remote) -> Result<Pulled> {
        let transfer = self.transfer()?;
        let mut refs = remote.refs(transfer.scratch())?;
        refs.retain(|_, commit| !transfer.state.has_pushed(commit));
        if refs.len() > REFS {
            return Err(Error::TooManyRefs { refs: refs.len(), most: REFS });
        }
        // Whose a ref is depends on who the user is, and its transcripts are taken in only if any are kept.
        let user = Context::new(&self.project).git.author();
        let reader =
            [user.as_deref().unwrap_or_default(), if self.project.options.keep_days > 0 { "" } else { "none" }];
        let offers = refs.into_iter().map(|(name, commit)| {
            let reading = names::hash(&[&commit, reader[0], reader[1]], 16);
            (names::hash(&[&name], 12), Offer { name, commit, reading })
        });
        let (offers, remote_key) =
            (offers.collect(), [remote.name(), remote.address()].map(|it| names::hash(&[it], 12)));
        let (refused, report) = (BTreeSet::new(), Pulled { has_no_user: user.is_none(), ..Pulled::default() });
        Pull { engine: self, remote, remote_key, transfer, offers, refused, report }.run()
    }

    /// The names of the other clones' refs that held `session` at the last pull. With `None`, those of all.
    pub fn pulled_refs(&self, session: Option<&SessionKey>) -> Result<Vec<String>> {
        let (received, mark) = (SharingState::read(self.store.layout())?.received, session.map(session_mark));
        let holders = received.into_values().filter(|it| mark.as_ref().is_none_or(|mark| it.sessions.contains(mark)));
        Ok(holders.map(|received| received.reference).collect())
    }
}

impl Pull<'_> {
    fn run(mut self) -> Result<Pulled> {
        let engine = self.engine;
        let received = &self.transfer.state.received;
        let is_gone = |(clone, it): &(&String, &Received)| {
            it.remote.iter().any(|key| self.remote_key.contains(key)) && !self.offers.contains_key(*clone)
        };
        let gone = Vec::from_iter(received.iter().filter(is_gone).map(|(clone, _)| clone.clone()));
        let known = BTreeSet::from_iter(self.offers.keys().filter(|clone| self.is_read(clone)).cloned());
        (self.report.removed, self.report.unchanged) = (gone.len(), known.len());

        let snapshot = engine.store.snapshot()?;
        let held = facts_by_clone(snapshot.record());
        for (clone, received) in &mut self.transfer.state.received {
            if held.get(&**clone).copied().unwrap_or_default() != received.facts {
                received.reading.clear();
            }
            if self.offers.contains_key(clone) {
                received.remote.clone_from(&self.remote_key);
            }
        }
        if gone.is_empty() && self.due().is_empty() {
            self.transfer.save()?;
            return Ok(self.report);
        }
        let rules = BTreeSet::from_iter(engine.rules()?.into_iter().map(|rule| (rule.text, rule.in_force)));
        // A fact that has gone may have hidden another clone's version of it.
        if self.take_in_due(&gone, &known)? {
            self.take_in_due(&[], &BTreeSet::from_iter(self.offers.keys().cloned()))?;
        }
        self.report.new_rules = engine.rules()?;
        // The rule of a task that has just made way for a pulled one is suggested now, and is no news.
        self.report.new_rules.retain(|rule| {
            (rule.in_force || rule.teammate.is_some()) && !rules.contains(&(rule.text.clone(), rule.in_force))
        });
        Ok(self.report)
    }

    /// Whether the ref that a clone offers has been taken in as it is.
    fn is_read(&self, clone: &str) -> bool {
        self.transfer.state.received.get(clone).is_some_and(|received| received.reading == self.offers[clone].reading)
    }

    /// The clones whose refs have yet to be read.
    fn due(&self) -> Vec<String> {
        self.offers.keys().filter(|clone| !self.is_read(clone) && !self.refused.contains(*clone)).cloned().collect()
    }

    /// Says whether the other refs are due now. Those of the `known` clones are no news to the user.
    fn take_in_due(&mut self, gone: &[String], known: &BTreeSet<String>) -> Result<bool> {
        let due = self.due();
        self.fetch(&due)?;
        let context = Context::new(&self.engine.project);
        let mut facts = self.engine.store.snapshot()?.record().row_count();
        let (mut arrivals, mut has_lost) = (Vec::<Arrival>::new(), false);
        for clone in &due {
            let arrival = match &self.offers[clone] {
                _ if self.refused.contains(clone) => continue,
                offer => receive(&context, self.remote, self.transfer.scratch(), (clone, &offer.commit)),
            };
            let held = self.transfer.state.received.get(clone).map_or(0, |received| received.facts);
            match arrival {
                Ok(arrival) if facts.saturating_sub(held) + arrival.fact_count() > FACTS => {
                    self.refuse(clone, &format!("with it, the record would have more than {FACTS} facts"));
                }
                Ok(arrival) => {
                    facts = facts.saturating_sub(held) + arrival.fact_count();
                    arrivals.push(arrival);
                }
                Err(reason) => self.refuse(clone, &reason),
            }
            // So much is enough to hold in memory.
            if arrivals.iter().map(|arrival| arrival.bytes).sum::<u64>() > REF_BYTES / 2 {
                has_lost |= self.commit(&std::mem::take(&mut arrivals), &[], known)?;
            }
        }
        has_lost |= self.commit(&arrivals, gone, known)?;
        if has_lost {
            for (_, received) in self.transfer.state.received.iter_mut().filter(|(clone, _)| !due.contains(clone)) {
                received.reading.clear();
            }
            self.transfer.save()?;
        }
        Ok(has_lost)
    }

    /// Downloads the refs of these clones: together or, if that fails, each alone.
    fn fetch(&mut self, clones: &[String]) -> Result<()> {
        let (remote, scratch) = (self.remote, self.transfer.scratch().to_owned());
        let commits = Vec::from_iter(clones.iter().map(|clone| self.offers[clone].commit.as_str()));
        if commits.is_empty() || remote.fetch(&scratch, &commits, REF_BYTES).is_ok() {
            return Ok(());
        }
        // If the remote can no longer be reached, no ref is to blame.
        remote.refs(&scratch)?;
        for clone in clones {
            if let Err(error) = remote.fetch(&scratch, &[&self.offers[clone].commit], REF_BYTES) {
                self.refuse(clone, &format!("it could not be fetched ({error})"));
            }
        }
        Ok(())
    }

    fn refuse(&mut self, clone: &str, reason: &str) {
        let reason = clip(&safe_line(self.engine.redactor(), reason), 300).into_owned();
        self.report.passed_over.push(PassedOver { reference: self.reference(clone), reason });
        self.refused.insert(clone.to_owned());
    }

    fn reference(&self, clone: &str) -> String {
        reference(&clip(&safe_line(self.engine.redactor(), &self.offers[clone].name), 80))
    }

    /// Says whether a fact has gone.
    fn commit(&mut self, arrivals: &[Arrival], gone: &[String], known: &BTreeSet<String>) -> Result<bool> {
        if arrivals.is_empty() && gone.is_empty() {
            return Ok(false);
        }
        let engine = self.engine;
        let withdrawn = |state: &SharingState| {
            BTreeSet::from_iter(state.received.values().flat_map(|received| received.withdrawn.iter().cloned()))
        };
        let withdrawn_before = withdrawn(&self.transfer.state);
        self.transfer.state.received.retain(|clone, _| !gone.contains(clone));
        for arrival in arrivals {
            let clone = &arrival.source.clone;
            let received = Received {
                remote: self.remote_key.clone(),
                reading: self.offers[clone].reading.clone(),
                facts: 0,
                forgotten: arrival.forgotten().collect(),
                withdrawn: arrival.withdrawn().collect(),
                reference: self.reference(clone),
                sessions: arrival.sessions().collect(),
            };
            self.transfer.state.received.insert(clone.clone(), received);
        }
        let (withdrawn, received) = (withdrawn(&self.transfer.state), &mut self.transfer.state.received);
        let replacement = Replacement {
            arrivals,
            clones: arrivals.iter().map(|arrival| &arrival.source.clone).chain(gone).map(String::as_str).collect(),
            forgotten: received.values().flat_map(|received| received.forgotten.iter().cloned()).collect(),
            withdrawn,
        };
        let staging = engine.store.staging();
        let options = CommitOptions { staging: Some(&staging), patience: None };
        let changed = engine.change(&Context::new(&engine.project), options, |operation| {
            take_in(operation.context, &mut operation.transaction, &staging, &replacement)
        })?;

        let snapshot = engine.store.snapshot()?;
        let held = facts_by_clone(snapshot.record());
        for (clone, received) in received {
            received.facts = held.get(&**clone).copied().unwrap_or_default();
        }
        self.transfer.save()?;
        for Arrival { source, author, bundle, .. } in arrivals.iter().filter(|it| !known.contains(&it.source.clone)) {
            self.report.refs.push(PulledRef {
                reference: self.reference(&source.clone),
                author: author.to_string(),
                is_users: !source.is_teammates,
                contents: bundle.contents(snapshot.record()),
            });
        }
        self.report.forgotten.extend(changed.value.forgotten);
        Ok(changed.value.has_lost || !withdrawn_before.is_subset(&replacement.withdrawn))
    }
}
