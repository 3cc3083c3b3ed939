//! Tells when the user takes a rule back.
//!
//! Dropping a rule that still holds is worse than keeping one that does not. So a sentence must either name the rule
//! and say to forget it, or say the opposite about the very same words, and mean more than this once.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::choice::Choice;
use super::words::{
    FILLERS, NEGATIONS, STANDING, clauses, content, has, is_reason, spaced, stem, with_type_names, without,
};
use super::{Reach, is_rule, reach};
use crate::text::{is_in, is_question, list_item, prose_lines, sentences};

/// What a rule of the moment and its go-ahead may differ in: "don't commit yet", "commit all of it".
const OF_THE_MOMENT: &str = "all anything changes everything for it of right that them then these this yet";
/// Permission to do one of these holds for one time only, unless the sentence says that it lasts.
const ACTS: &str = "commit delete deploy drop force forcepush install merge migrate publish push rebase release remove \
    reset restart run send";
const CONDITIONS: &str = "after although before but except if once only though till unless until when whenever while";
const ONE_OFF: &str = "this once|just once|this time|one off|oneoff|an exception|for now|temporarily|today";

/// Phrases that withdraw what was said before.
const RETRACTIONS: &str = "i changed my mind|ive changed my mind|i have changed my mind|i take that back|\
    i take it back|on second thought|on second thoughts|scratch that";
/// Each is followed by what a rule was about.
const DISMISSALS: &str = "what i said about|what i told you about|the rule about|my rule about|the rule on";
const RETURNS: &str = "go back to|switch back to|going back to|switching back to";

/// One of these words stands in every sentence that takes a rule back, unless it is as short as a go-ahead.
const CUES: &str = "ahead all allowed always anymore back can disregard drop fine forget forward free from future ignore \
    instead longer may mind more never no not ok okay quit prefer rather scratch stop switch thought thoughts";
const GO_AHEAD_WORDS: usize = 10;

/// A sentence, as far as it could take a rule back.
pub(crate) struct TakeBack {
    /// What it chooses, and whether that is a standing rule.
    choice: Option<(Choice, bool)>,
    /// What "forget what I said about …" names.
    dismisses: Option<Vec<String>>,
    /// What "go back to …" names.
    returns_to: Option<Vec<String>>,
    stance: Option<Stance>,
    /// Whether it is about more than the moment.
    lasts: bool,
}

/// What a clause is for or against.
struct Stance {
    forbids: bool,
    about: Vec<String>,
}

/// The sentences of `typed` that may take a rule back, each with a retraction that stands just before it.
pub(crate) fn take_backs_in(typed: &str) -> Vec<String> {
    // A list or a block that a colon introduces gets its meaning from that line.
    let lines = prose_lines(typed).filter(|line| list_item(line).is_none());
    let mut is_introduced = false;
    let lines = lines.take_while(|line| !std::mem::replace(&mut is_introduced, line.trim_end().ends_with(':')));
    let all: Vec<&str> = lines.flat_map(sentences).collect();
    let mut found = Vec::new();
    for (at, sentence) in all.iter().enumerate().filter(|(_, sentence)| sentence.len() < 200) {
        let is_short = |other: &&&str| other.len() < 40;
        let before = all[..at].last().filter(is_short).filter(|before| has(&spaced(before), RETRACTIONS));
        // "Just this once." limits the sentence before it.
        let is_limited = || all.get(at + 1).filter(is_short).is_some_and(|next| has(&spaced(next), ONE_OFF));
        let may_take_back = before.is_some() || sentence.split(' ').nth(GO_AHEAD_WORDS).is_none() || has_cue(sentence);
        if may_take_back && !is_limited() {
            found.push(before.map_or((*sentence).to_owned(), |before| format!("{before} {sentence}")));
        }
    }
    found
}

/// Rules out most sentences before they are taken apart.
fn has_cue(sentence: &str) -> bool {
    sentence.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 1 && is_in(CUES, word))
}

impl TakeBack {
    /// `None` for a sentence that can take no rule back. A plain go-ahead, such as "deploy it", is only read if `waits`
    /// says that a rule of the moment is in force. `stands` says that it is known to be a rule that lasts.
    pub(crate) fn of(sentence: &str, waits: bool, stands: bool) -> Option<Self> {
        if !waits && !stands && !has_cue(sentence) {
            return None;
        }
        let whole = spaced(sentence);
        let opens_as_question = whole.split_whitespace().next().is_some_and(|word| is_in("can is may should", word));
        if is_question(sentence) || opens_as_question || sentence.starts_with(['"', '“', '\'', '‘', '`']) {
            return None;
        }
        let clauses = clauses(sentence);
        let said =
            || clauses.iter().filter(|clause| !content(&without(clause, RETRACTIONS)).is_empty() && !is_praise(clause));
        let is_conditional = |clause: &String| clause.split(' ').any(|word| is_in(CONDITIONS, word));
        let is_limited = has(&whole, ONE_OFF) || said().skip(1).any(is_conditional);
        let named = |phrases| said().find_map(|clause| object(clause, phrases)).filter(|_| !is_conditional(&whole));
        let dismissals: Vec<_> = (["forget", "ignore", "disregard", "scratch", "drop"].iter())
            .filter(|verb| whole.contains(*verb))
            .flat_map(|verb| DISMISSALS.split('|').map(move |phrase| format!("{verb} {phrase}")))
            .filter(|phrase| whole.contains(phrase))
            .collect();
        let dismissals = dismissals.join("|");

        // Any clause but the first must only give a reason, since another could narrow it.
        let first = said().next().filter(|_| said().skip(1).all(|clause| is_reason(clause) && !is_conditional(clause)));
        let stance = first.filter(|clause| !is_remark(clause)).and_then(|clause| Stance::of(clause, false));
        let take_back = Self {
            choice: (!is_limited && (stands || is_a_choice(sentence, &whole)))
                .then(|| {
                    (
                        Choice::of(&without_retractions(sentence)),
                        stands || has(&whole, STANDING) || reach(sentence).lasts(),
                    )
                })
                .filter(|(choice, lasts)| choice.has_both_sides() || (*lasts && !choice.rivals().is_empty())),
            dismisses: named(&dismissals).filter(|_| !is_limited),
            returns_to: named(RETURNS).filter(|_| !is_limited),
            lasts: !is_limited && stance.as_ref().is_some_and(|stance| stands || stance.lasts(&whole)),
            stance,
        };
        let Self { choice, dismisses, returns_to, stance, .. } = &take_back;
        (choice.is_some() || dismisses.is_some() || returns_to.is_some() || stance.is_some()).then_some(take_back)
    }

    /// Which of the rules in `index` it takes back. Only those for which `is_in_force` holds are counted. One
    /// that `is_by_hand` does not give way to a choice for the job at hand.
    pub(crate) fn among(
        &self,
        index: &RuleIndex,
        is_in_force: impl Fn(usize) -> bool,
        is_by_hand: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let matching = |candidates: &[usize], test: &dyn Fn(&Rule) -> bool| -> Vec<usize> {
            candidates.iter().copied().filter(|&at| test(index.rule(at)) && is_in_force(at)).collect()
        };
        let subjects = self.returns_to.as_deref().into_iter().chain(self.stance.iter().map(|it| &it.about[..]));
        let mut found = Vec::new();
        if let Some((choice, lasts)) = &self.choice {
            let turned_down = Vec::from_iter(choice.rejected.difference(&choice.chosen).cloned());
            let rivals = choice.rivals().into_iter().map(|(_, stem)| vec![stem.clone()]);
            for stems in [turned_down, choice.chosen.iter().cloned().collect()].into_iter().chain(rivals) {
                let replaced = matching(index.sharing(&stems), &|rule| choice.replaces(&rule.choice, *lasts));
                let gives_way = |at: &usize| *lasts || !is_by_hand(*at) || choice.reverses(&index.rule(*at).choice);
                found.extend(replaced.into_iter().filter(gives_way));
            }
        }
        for stems in subjects {
            found.extend(matching(index.sharing(stems), &|rule| self.contradicts(rule)));
        }
        if let Some(topic) = &self.dismisses {
            let named = matching(index.sharing(topic), &|rule| topic.iter().all(|word| rule.words.contains(word)));
            // Where several rules are about that topic, there is no telling which one is meant.
            if let [only] = named[..] {
                found.push(only);
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn contradicts(&self, rule: &Rule) -> bool {
        let is_turned = rule.choice.has_both_sides()
            && self.returns_to.as_ref().is_some_and(|named| rule.choice.rejected == named.iter().cloned().collect());
        let is_opposed = self.stance.as_ref().zip(rule.stance.as_ref()).is_some_and(|(newer, older)| {
            let is_same = match rule.is_momentary {
                true => newer.about.iter().filter(|word| !is_of_the_moment(word)).eq(&older.about),
                false => self.lasts && newer.about == older.about,
            };
            newer.forbids != older.forbids && is_same
        });
        is_turned || is_opposed
    }
}

/// Rules by their words, so that a sentence is compared only with the few that it could be about.
pub(crate) struct RuleIndex<'a> {
    rules: Vec<(&'a str, OnceCell<Rule>)>,
    /// The places in `rules` of those that have a word with this stem.
    by_stem: HashMap<String, Vec<usize>>,
}

impl<'a> RuleIndex<'a> {
    pub(crate) fn new(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let rules: Vec<_> = texts.into_iter().map(|text| (text, OnceCell::new())).collect();
        let mut by_stem = HashMap::<String, Vec<usize>>::new();
        for (at, (text, _)) in rules.iter().enumerate() {
            for word in with_type_names(&spaced(text)).split_whitespace() {
                let places = by_stem.entry(stem(word)).or_default();
                if places.last() != Some(&at) {
                    places.push(at);
                }
            }
        }
        Self { rules, by_stem }
    }

    fn rule(&self, at: usize) -> &Rule {
        let (text, rule) = &self.rules[at];
        rule.get_or_init(|| Rule::new(text))
    }

    /// The rules that have the rarest of `stems`. Words that a go-ahead adds to its rule, such as "it", do not count.
    fn sharing(&self, stems: &[String]) -> &[usize] {
        let has_subject = !stems.iter().all(|stem| is_of_the_moment(stem));
        let telling = stems.iter().filter(|stem| !(has_subject && is_of_the_moment(stem)));
        let places = telling.map(|stem| self.by_stem.get(stem).map_or(&[][..], Vec::as_slice));
        places.min_by_key(|places| places.len()).unwrap_or_default()
    }
}

/// A rule, read once for any number of sentences to be held against it.
struct Rule {
    words: Vec<String>,
    choice: Choice,
    stance: Option<Stance>,
    is_momentary: bool,
}

impl Rule {
    fn new(text: &str) -> Self {
        let whole = spaced(text);
        let is_momentary = reach(text) == Reach::Moment;
        let ends = [" instead of ", " rather than "].into_iter().chain(is_momentary.then_some(" until "));
        let core = &whole[..ends.filter_map(|end| whole.find(end)).min().unwrap_or(whole.len())];
        let stance = Stance::of(&format!("{core} ").replacen(" no ", " not ", 1), is_momentary);
        Self { words: content(&whole), choice: Choice::of(text), stance, is_momentary }
    }
}

impl Stance {
    fn of(clause: &str, is_momentary: bool) -> Option<Self> {
        let negated = ["no more", "no longer", "no need"].iter();
        let clause = negated.fold(without(clause, RETRACTIONS), |text, no| text.replace(&format!(" {no} "), " not "));
        let negations = clause.split(' ').filter(|word| is_in(NEGATIONS, word)).count();
        let mut about = content(&clause);
        about.retain(|stem| !(is_momentary && is_of_the_moment(stem)));
        (negations < 2 && !about.is_empty()).then_some(Self { forbids: negations == 1, about })
    }

    /// Whether the sentence that it comes from sets a policy, where a plain command is about the moment.
    fn lasts(&self, sentence: &str) -> bool {
        let is_act = ACTS.split_whitespace().any(|act| stem(act) == self.about[0]);
        let is_leave = has(sentence, "is fine|are fine|is ok|are ok|is okay|are okay|allowed")
            || (has(sentence, "can|may|feel free|fine to|ok to|okay to") && has(sentence, "actually|now|again"));
        has(sentence, RETRACTIONS)
            || has(sentence, STANDING)
            || match self.forbids {
                true => has(sentence, "never|stop|quit|anymore|no more|no longer"),
                false => has(sentence, "always") || (is_leave && !is_act),
            }
    }
}

fn is_praise(clause: &str) -> bool {
    clause.split_whitespace().all(|word| is_in("cool good great lgtm looks nice perfect thanks", word))
}

/// "You never write tests" and "always adding comments" complain of what happens.
fn is_remark(clause: &str) -> bool {
    let clause = without(&without(clause, RETRACTIONS), STANDING);
    let words: Vec<&str> = clause.split_whitespace().collect();
    let is_habit = |pair: &[&str]| is_in("always never", pair[0]) && pair[1].ends_with("ing");
    let has_modal = has(&clause, "can|cant|may|should|shouldnt|must|mustnt|need|have to|allowed|free");
    (has(&clause, "you|youre|we") && !has_modal) || words.windows(2).any(is_habit)
}

/// Whether a sentence tells the assistant what to choose, where "it ran npm instead of yarn" only reports.
fn is_a_choice(sentence: &str, spaced: &str) -> bool {
    let first = spaced.split_whitespace().next().unwrap_or_default();
    !has(spaced, "if|unless") && !is_in("it they why", first) && (has(spaced, "use|switch") || is_rule(sentence))
}

/// The sentence without a clause such as "I changed my mind".
fn without_retractions(sentence: &str) -> String {
    clauses(sentence).iter().map(|clause| without(clause, RETRACTIONS)).collect::<Vec<_>>().join(", ")
}

/// What follows one of `phrases` in a clause that opens with it.
fn object(clause: &str, phrases: &str) -> Option<Vec<String>> {
    let (before, after) = phrases.split('|').find_map(|phrase| clause.split_once(&format!(" {phrase} ")))?;
    let opens = without(&format!("{before} "), RETRACTIONS).split_whitespace().all(|word| is_in(FILLERS, word));
    let after = after.split(" and ").next().unwrap_or(after);
    Some(content(after)).filter(|words| opens && !before.contains(" cant") && !words.is_empty())
}

fn is_of_the_moment(stemmed: &str) -> bool {
    OF_THE_MOMENT.split(' ').any(|word| stem(word) == stemmed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taken_back(typed: &str, rules: &[&str]) -> Vec<usize> {
        let index = RuleIndex::new(rules.iter().copied());
        let waits = rules.iter().any(|rule| reach(rule) == Reach::Moment);
        let said = take_backs_in(typed).into_iter().filter_map(|sentence| TakeBack::of(&sentence, waits, false));
        said.flat_map(|said| said.among(&index, |_| true, |_| false)).collect()
    }

    #[test]
    fn the_opposite_or_a_retraction_takes_a_rule_back() {
        for (rule, later) in [
            ("Use `yarn` instead of bun.", "Actually use bun, not yarn"),
            ("Use yarn instead of bun.", "Ignore what I told you about yarn."),
            ("Use yarn instead of bun.", "Let's switch back to bun."),
            ("Use yarn instead of bun.", "Stop using yarn."),
            ("Use yarn instead of bun.", "Use pnpm instead of yarn."),
            ("Use yarn instead of bun.", "From now on use pnpm instead of bun."),
            ("From now on always use yarn.", "We should switch from yarn to pnpm."),
            ("From now on use yarn instead of npm.", "Switch to pnpm from now on."),
            ("Always use tabs for indentation.", "Always use spaces."),
            ("Always answer in German.", "From now on answer in English."),
            ("Never use pnpm.", "From now on use pnpm, not yarn."),
            ("Use single quotes rather than double quotes.", "I prefer double quotes over single quotes."),
            ("Indent with tabs instead of spaces.", "I changed my mind, use spaces instead of tabs."),
            ("Always use jest for unit tests.", "Use vitest instead of jest for unit tests."),
            ("Never edit the vendor directory.", "You may edit the vendor directory now."),
            ("Don't rename public fields.", "On second thought, renaming public fields is okay."),
            ("Never push to staging.", "I've changed my mind. You can push to staging."),
            ("Never use lodash.", "Sort the list. From now on, use lodash."),
            ("Always squash commits.", "Never squash commits."),
            ("Always run the linter.", "Quit running the linter, it takes ages."),
            ("Always add docstrings.", "You don't need to add docstrings anymore."),
            ("No mocks.", "Mocks are fine."),
            ("Don't deploy yet.", "Alright. Go ahead and deploy it."),
            ("Don't push anything until I say so.", "Looks good, push the changes"),
        ] {
            assert_eq!(taken_back(later, &[rule]), [0], "{later}");
        }
    }

    #[test]
    fn an_exception_a_question_or_a_complaint_does_not() {
        for (rule, later) in [
            ("Use yarn instead of bun.", "Use npm instead of bun."),
            ("Use yarn instead of bun.", "Use pnpm instead of yarn in the docs folder."),
            ("Use yarn instead of bun.", "From now on use yarn instead of npm."),
            ("Always run yarn lint first.", "Use pnpm instead of yarn."),
            ("Always use decimals.", "Use a float instead of a decimal here."),
            ("Always use decimals.", "The bug is the rounding, not decimals."),
            ("Always use yarn.", "Use pnpm."),
            ("Always use yarn.", "Never use pnpm."),
            ("Always use spaces.", "Always use tabs in makefiles."),
            ("Always answer in German.", "Always write commit messages in English."),
            ("Always use yarn.", "It ran npm instead of yarn."),
            ("Use yarn instead of bun.", "Use bun instead of yarn this time."),
            ("Use yarn instead of bun.", "Don't forget what I said about yarn."),
            ("Use yarn instead of bun.", "Never go back to bun."),
            ("Use yarn instead of bun.", "If that fails, go back to bun."),
            ("Never push to staging.", "Push to staging."),
            ("Never push to staging.", "You can push to staging now."),
            ("Never use lodash.", "Actually you can use lodash this once."),
            ("Never use lodash.", "Actually you can use lodash. Just this once."),
            ("Never use lodash.", "Is lodash allowed now?"),
            ("Never use lodash.", "Lodash is fine, but only in scripts."),
            ("Never use lodash.", "In the tests, always use lodash."),
            ("Never use lodash.", "Their guide says:\nAlways use lodash."),
            ("Never use lodash.", "Lodash is not allowed."),
            ("Never use lodash or moment.", "Always use lodash."),
            ("Never use any types.", "Always use types."),
            ("Never run `git gc`.", "Always run `cargo fmt`."),
            ("Never merge main into dev.", "Always merge dev into main."),
            ("Always add docstrings.", "You never add docstrings!"),
            ("Always add docstrings.", "Never add docstrings to tests."),
            ("Always add docstrings.", "Don't stop adding docstrings."),
            ("Always run the linter.", "Don't run the linter."),
            ("Don't deploy yet.", "When the tests pass, deploy it."),
            ("Don't deploy yet.", "Deploy scripts live in ops/."),
        ] {
            assert_eq!(taken_back(later, &[rule]), [0; 0], "{later}");
        }
    }

    #[test]
    fn a_topic_must_name_one_rule() {
        let rules = ["Never skip tests.", "Always put tests in spec/.", "Avoid globals."];
        assert_eq!(taken_back("Forget what I said about tests.", &rules), [0; 0]);
        assert_eq!(taken_back("Forget what I said about globals.", &rules), [2]);
    }
}
