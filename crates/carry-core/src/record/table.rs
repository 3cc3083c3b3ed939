//! Tables that can be merged. Of two versions of one fact the later wins, and a removal is a version too.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::{Author, Timestamp};

/// Something that a table holds.
pub(crate) trait Fact: Debug + PartialEq + Serialize + DeserializeOwned {
    type Id: Clone + Debug + Ord + Serialize + DeserializeOwned;

    /// Whether a removal also wins over versions that were written after it.
    const REMOVAL_IS_FINAL: bool = false;

    /// What makes it this fact and no other.
    fn id(&self) -> Self::Id;
}

/// Who writes a version, and when.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stamp {
    pub(crate) time: Timestamp,
    /// `None` where git knows no user.
    pub(crate) author: Option<Author>,
}

/// The other clone that a version was pulled from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    /// A hash of its ref's name.
    pub(crate) clone: String,
    /// Whether its author is another than the user.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_teammates: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Version<T: Fact> {
    written: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    author: Option<Author>,
    /// `None` if this clone wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
    state: State<T>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "", rename_all = "camelCase")]
enum State<T: Fact> {
    Is(T),
    /// A tombstone. It keeps a merge from bringing the fact back, and holds none of its words.
    Removed(T::Id),
}

impl<T: Fact> Version<T> {
    /// A version that another clone has written.
    pub(crate) fn pulled(fact: T, stamp: Stamp, source: Source) -> Self {
        Self { written: stamp.time, author: stamp.author, source: Some(source), state: State::Is(fact) }
    }

    pub(crate) fn written(&self) -> Timestamp {
        self.written
    }

    /// `None` if this clone wrote it.
    pub(crate) fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    pub(crate) fn id(&self) -> T::Id {
        match &self.state {
            State::Is(fact) => fact.id(),
            State::Removed(id) => id.clone(),
        }
    }

    /// `None` for a tombstone.
    pub(crate) fn fact(&self) -> Option<&T> {
        match &self.state {
            State::Is(fact) => Some(fact),
            State::Removed(_) => None,
        }
    }

    /// This clone's own version wins, then one from another of the user's clones, and then the later. Versions of the
    /// same moment are ordered by their content, so that the order of their arrival does not matter.
    pub(crate) fn wins_over(&self, other: &Self) -> bool {
        let trust = |version: &Self| version.source().map_or(2, |source| u8::from(!source.is_teammates));
        let rank = |version: &Self| (trust(version), T::REMOVAL_IS_FINAL && version.fact().is_none(), version.written);
        let content = |version: &Self| serde_json::to_vec(version).unwrap_or_default();
        rank(self).cmp(&rank(other)).then_with(|| content(self).cmp(&content(other))).is_gt()
    }
}

/// The winning version of each fact of one kind, in the order of their ids.
#[derive(Debug, PartialEq)]
pub(crate) struct Table<T: Fact>(BTreeMap<T::Id, Arc<Version<T>>>);

impl<T: Fact> Table<T> {
    pub(crate) fn get(&self, id: &T::Id) -> Option<&T> {
        self.0.get(id)?.fact()
    }

    pub(crate) fn version(&self, id: &T::Id) -> Option<&Version<T>> {
        self.0.get(id).map(Arc::as_ref)
    }

    /// The clone that a fact was pulled from. `None` if it is this clone's own.
    pub(crate) fn source_of(&self, id: &T::Id) -> Option<&Source> {
        self.0.get(id)?.source()
    }

    /// The clone of each fact that was pulled.
    pub(super) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.0.values().filter_map(|version| version.source())
    }

    pub(crate) fn author_of(&self, id: &T::Id) -> Option<&Author> {
        self.0.get(id)?.author.as_ref()
    }

    /// Whether it has the fact or its tombstone.
    pub(crate) fn has(&self, id: &T::Id) -> bool {
        self.0.contains_key(id)
    }

    pub(crate) fn is_removed(&self, id: &T::Id) -> bool {
        self.0.get(id).is_some_and(|version| version.fact().is_none())
    }

    /// The facts that have not been removed.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.0.values().filter_map(|version| version.fact())
    }

    /// Every version that it holds, tombstones included.
    pub(crate) fn versions(&self) -> impl ExactSizeIterator<Item = &Arc<Version<T>>> {
        self.0.values()
    }

    /// The version that makes `fact` this clone's own. `None` if it is already, or if it has been removed for good.
    pub(crate) fn version_with(&self, fact: T, stamp: &Stamp) -> Option<Version<T>> {
        self.next_version(&fact.id(), State::Is(fact), stamp)
    }

    /// The version that gives a fact other content, and leaves it whose it is. `None` if that changes nothing.
    pub(crate) fn revised_version(&self, fact: T, time: Timestamp) -> Option<Version<T>> {
        let held = self.0.get(&fact.id()).filter(|held| held.fact().is_some_and(|old| *old != fact))?;
        // A pulled version stays as old as its clone's, so that the next one from there takes its place.
        let written = if held.source.is_some() { held.written } else { time }.max(held.written.plus_millis(1));
        Some(Version { written, author: held.author.clone(), source: held.source.clone(), state: State::Is(fact) })
    }

    /// The version that removes a fact. `None` if it has been removed already.
    pub(crate) fn version_without(&self, id: &T::Id, stamp: &Stamp) -> Option<Version<T>> {
        self.next_version(id, State::Removed(id.clone()), stamp)
    }

    fn next_version(&self, id: &T::Id, state: State<T>, stamp: &Stamp) -> Option<Version<T>> {
        let held = self.0.get(id);
        let own = held.filter(|held| held.source.is_none());
        if own.is_some_and(|held| held.state == state || (T::REMOVAL_IS_FINAL && held.fact().is_none())) {
            return None;
        }
        // It must win over the version that it replaces, even if that was written by a clock that is ahead.
        let written = held.map_or(stamp.time, |held| stamp.time.max(held.written.plus_millis(1)));
        Some(Version { written, author: stamp.author.clone(), source: None, state })
    }

    /// Takes a version in, unless the one that it holds wins.
    pub(crate) fn insert(&mut self, version: Arc<Version<T>>) {
        let held = self.0.entry(version.id()).or_insert_with(|| Arc::clone(&version));
        if !Arc::ptr_eq(held, &version) && version.wins_over(held) {
            *held = version;
        }
    }

    /// Removes facts with a tombstone that is the same in every clone, whenever it is made.
    pub(super) fn bury(&mut self, is_unwanted: impl Fn(&T) -> bool) {
        for (id, version) in self.0.iter_mut().filter(|(_, version)| version.fact().is_some_and(&is_unwanted)) {
            let state = State::Removed(id.clone());
            *version = Arc::new(Version { written: Timestamp::BEGINNING, author: None, source: None, state });
        }
    }

    /// Takes out pulled versions, and leaves no tombstone: their clones say whether they exist.
    pub(crate) fn drop_pulled(&mut self, is_unwanted: impl Fn(&Source, &T) -> bool) {
        self.0.retain(|_, version| {
            !version.source().zip(version.fact()).is_some_and(|(source, fact)| is_unwanted(source, fact))
        });
    }
}

impl<T: Fact> Default for Table<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Fact> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Several tables that are kept in one file, a row to a line.
pub(crate) trait Tables: Clone + Default {
    type Row: Clone + Send + Serialize + DeserializeOwned;

    fn insert(&mut self, row: Self::Row);

    fn rows(&self) -> impl Iterator<Item = Self::Row>;

    fn row_count(&self) -> usize;
}

/// Tables of which one holds facts of the kind `T`.
pub(crate) trait Holds<T: Fact>: Tables {
    fn table(&self) -> &Table<T>;

    fn row(version: Version<T>) -> Self::Row;

    /// Records a fact, and gives the row that does so. `None` if nothing changed.
    fn put(&mut self, fact: T, stamp: &Stamp) -> Option<Self::Row> {
        let row = Self::row(self.table().version_with(fact, stamp)?);
        self.insert(row.clone());
        Some(row)
    }
}

/// Declares a struct of [`Tables`], and the enum of its rows.
macro_rules! tables {
    ($(#[$doc:meta])* $name:ident, $(#[$row_doc:meta])* $row:ident { $($field:ident: $variant:ident($fact:ty),)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub(crate) struct $name {
            $(pub(crate) $field: $crate::record::Table<$fact>,)*
        }

        $(#[$row_doc])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(crate) enum $row {
            $($variant(std::sync::Arc<$crate::record::Version<$fact>>),)*
        }

        impl $crate::record::Tables for $name {
            type Row = $row;

            fn insert(&mut self, row: $row) {
                match row {
                    $($row::$variant(version) => self.$field.insert(version),)*
                }
            }

            fn rows(&self) -> impl Iterator<Item = $row> {
                std::iter::empty()$(.chain(self.$field.versions().cloned().map($row::$variant)))*
            }

            fn row_count(&self) -> usize {
                [$(self.$field.versions().len()),*].iter().sum()
            }
        }

        $(impl $crate::record::Holds<$fact> for $name {
            fn table(&self) -> &$crate::record::Table<$fact> {
                &self.$field
            }

            fn row(version: $crate::record::Version<$fact>) -> $row {
                $row::$variant(version.into())
            }
        })*
    };
}
pub(crate) use tables;
