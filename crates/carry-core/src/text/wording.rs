//! Finds one text's words in another, however they were wrapped, escaped or shortened.

/// This many words in a row tell one sentence from another.
const RUN: usize = 6;

/// The words of a text in lower case, with a space on both sides of each.
#[derive(PartialEq)]
pub(crate) struct Wording(String);

impl Wording {
    pub(crate) fn of(text: &str) -> Self {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.fold(" ".to_owned(), |text, word| text + &word.to_lowercase() + " "))
    }

    /// Every run of a few words, or all the words if there are fewer.
    pub(crate) fn runs(&self) -> impl Iterator<Item = &str> {
        let spaces: Vec<usize> = self.0.match_indices(' ').map(|(at, _)| at).collect();
        let (words, length) = (spaces.len() - 1, RUN.min(spaces.len() - 1));
        (0..words).take(words - length + 1).map(move |first| &self.0[spaces[first]..=spaces[first + length]])
    }

    /// Whether it has a run of another text.
    pub(crate) fn has(&self, run: &str) -> bool {
        self.0.contains(run)
    }
}
