//! Records merge to the same result, whatever the order.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::{Author, BranchId, DecisionKind, Locator, Origin, Session, TaskRef, Timestamp};

/// One thing that a clone does. Few values are drawn for each part, so that clones often write the same facts.
#[derive(Clone, Debug)]
struct Step {
    kind: u8,
    subject: usize,
    other: usize,
    time: i64,
    author: &'static str,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let parts = (0..11_u8, 0..3_usize, 0..3_usize, 1..4_i64, select(&["a@example.test", "b@example.test"][..]));
    prop::collection::vec(
        parts.prop_map(|(kind, subject, other, time, author)| Step { kind, subject, other, time, author }),
        0..25,
    )
}

fn remove<F: Fact>(record: &mut Record, id: &F::Id, stamp: &Stamp)
where
    Record: Holds<F>,
{
    if let Some(tombstone) = record.table().version_without(id, stamp) {
        record.insert(Record::row(tombstone));
    }
}

fn apply(record: &mut Record, step: &Step) {
    let time = Timestamp::from_millis(step.time);
    let stamp = &Stamp { time, author: Some(Author::new(step.author)) };
    let branch = |number: usize| BranchId::named(["main", "side", "fix"][number]);
    let task = |number: usize| TaskId::of(&[&number.to_string()]);
    let (from, into) = (branch(step.subject), branch(step.other));
    let mut session = Session::new("test", step.subject.to_string(), Locator::default());
    session.title = Some(format!("Title {}", step.other));
    let place = TaskRef { branch: from.clone(), task: Some(task(step.other)) };
    let rule = Entry::new(DecisionKind::Rule, format!("Rule {}", step.other), time, &place, Origin::User);
    let rule = Entry { session: Some(session.key()), ..rule }.identified();
    match step.kind {
        0 => _ = record.put(SessionSummary::of(&session, Vec::new()), stamp),
        1 | 2 => _ = record.put(rule, stamp),
        3 => {
            _ = record.put(
                Entry { kind: DecisionKind::Reversal, reverts: Some(rule.id.clone()), session: None, ..rule }
                    .identified(),
                stamp,
            )
        }
        4 => remove::<Entry>(record, &rule.id, stamp),
        5 => remove::<SessionSummary>(record, &session.key(), stamp),
        6 => _ = record.put(Join { task: task(step.subject), into: task(step.other) }, stamp),
        7 => _ = record.put(Rename { from, to: into, time }, stamp),
        8 => _ = record.put(Merge { into, from, time, commit: None, until: time, open: None }, stamp),
        9 => {
            _ = record.put(
                Branch {
                    name: from,
                    since: time,
                    parent: Some(into),
                    start: None,
                    own_commit: None,
                    pulled_from: None,
                    former_names: Vec::new(),
                },
                stamp,
            )
        }
        _ => {
            _ = record.put(TaskFact::new(task(step.subject), into, time, TaskChange::Asked("Go on.".to_owned())), stamp)
        }
    }
}

/// A record that went through these steps. As in a real one, a forgotten session has no entries in it.
fn record_of(steps: &[Step]) -> Record {
    let mut record = Record::default();
    for step in steps {
        apply(&mut record, step);
    }
    merged(&Record::default(), &record)
}

fn merged(one: &Record, other: &Record) -> Record {
    let mut merged = one.clone();
    merged.merge(other);
    merged
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn merging_is_commutative(one in steps(), other in steps()) {
        let [one, other] = [&one, &other].map(|steps| record_of(steps));
        prop_assert_eq!(merged(&one, &other), merged(&other, &one));
    }

    #[test]
    fn merging_is_idempotent(one in steps(), other in steps()) {
        let [one, other] = [&one, &other].map(|steps| record_of(steps));
        let both = merged(&one, &other);
        prop_assert_eq!(&merged(&one, &one), &one);
        prop_assert_eq!(&merged(&both, &other), &both);
    }

    #[test]
    fn merging_is_associative(one in steps(), two in steps(), three in steps()) {
        let [one, two, three] = [&one, &two, &three].map(|steps| record_of(steps));
        prop_assert_eq!(merged(&merged(&one, &two), &three), merged(&one, &merged(&two, &three)));
    }

    #[test]
    fn a_forgotten_session_does_not_come_back(one in steps(), other in steps()) {
        let one = record_of(&one);
        let both = merged(&one, &record_of(&other));
        for key in ["0", "1", "2"].map(|id| SessionKey::new("test", id)).iter().filter(|key| one.is_forgotten(key)) {
            prop_assert!(both.is_forgotten(key));
            prop_assert!(both.entries.iter().all(|entry| entry.session.as_ref() != Some(key)));
        }
    }

    #[test]
    fn a_record_is_the_same_after_being_written_and_read(steps in steps()) {
        let record = record_of(&steps);
        let mut read = Record::default();
        for row in record.rows() {
            read.insert(serde_json::from_str(&serde_json::to_string(&row).unwrap()).unwrap());
        }
        prop_assert_eq!(read, record);
    }

    /// Clones can join tasks, rename branches and merge them in circles.
    #[test]
    fn any_merged_record_has_one_answer_for_each_task_and_branch(one in steps(), other in steps()) {
        let record = merged(&record_of(&one), &record_of(&other));
        for join in record.joins.iter() {
            prop_assert_eq!(record.task_now(&join.task), record.task_now(&join.into));
        }
        let lineage = Lineage::new(&record);
        for name in lineage.names() {
            prop_assert!(lineage.visibility(name).sees(name, Timestamp::END));
            prop_assert!(!lineage.ancestors(name).contains(&name));
        }
    }
}
