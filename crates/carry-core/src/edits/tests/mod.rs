mod briefs;
mod pages;

use super::{Edits, Sections, Warning};

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}
