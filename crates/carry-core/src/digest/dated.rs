//! A text with its time, by which the facts of several sessions are put in order.

use serde::{Deserialize, Serialize};

use crate::model::Timestamp;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub(crate) struct Dated {
    pub(crate) text: String,
    /// `None` in a digest of format 1. The end of its span then stands in.
    pub(crate) time: Option<Timestamp>,
}

impl Dated {
    pub(super) fn new(text: String, time: Timestamp) -> Self {
        Self { text, time: Some(time) }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Dated { text: String, time: Option<Timestamp> },
    Plain(String),
}

impl From<Stored> for Dated {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Dated { text, time } => Self { text, time },
            Stored::Plain(text) => Self { text, time: None },
        }
    }
}
