//! Every setting's name and the values that it takes.

use std::fmt::Display;
use std::ops::RangeInclusive;

use carry_core::MIN_BUDGET;
use toml::de::DeValue;

use super::{Settings, patterns};

/// What is wrong with a value, worded to follow its key's name. It never quotes the value, which may be a secret.
type Parsed<T> = Result<T, String>;

pub(super) struct Key {
    pub(super) name: &'static str,
    pub(super) set: fn(&mut Settings, Value<'_>) -> Parsed<()>,
}

const ANY: RangeInclusive<u32> = 0..=u32::MAX;
const POSITIVE: RangeInclusive<u32> = 1..=u32::MAX;

/// `summarizer.id` comes before the keys that choosing another summarizer clears.
pub(super) const KEYS: &[Key] = &[
    Key { name: "budget", set: |to, value| put(&mut to.budget, value.number(MIN_BUDGET..=usize::MAX)) },
    Key { name: "targets", set: |to, value| put(&mut to.targets, value.names()) },
    Key { name: "in_project", set: |to, value| put(&mut to.in_project, value.switch()) },
    Key { name: "stale_days", set: |to, value| put(&mut to.stale_days, value.number(ANY)) },
    Key { name: "keep_days", set: |to, value| put(&mut to.keep_days, value.number(ANY)) },
    Key { name: "idle_seconds", set: |to, value| put(&mut to.idle_seconds, value.number(ANY)) },
    Key { name: "notes", set: |to, value| put(&mut to.notes, value.switch()) },
    Key { name: "summarizer.id", set: |to, value| value.text().map(|id| to.summarizer.choose(&id)) },
    Key { name: "summarizer.model", set: |to, value| put(&mut to.summarizer.model, value.text().map(Some)) },
    Key { name: "summarizer.base_url", set: |to, value| put(&mut to.summarizer.base_url, value.text().map(Some)) },
    Key { name: "summarizer.key_env", set: |to, value| put(&mut to.summarizer.key_env, value.text().map(Some)) },
    Key {
        name: "summarizer.key_command",
        set: |to, value| put(&mut to.summarizer.key_command, value.text().map(Some)),
    },
    Key {
        name: "summarizer.context_tokens",
        set: |to, value| put(&mut to.summarizer.context_tokens, value.number(1..=usize::MAX).map(Some)),
    },
    Key {
        name: "summarizer.timeout_seconds",
        set: |to, value| put(&mut to.summarizer.timeout_seconds, value.number(1..=86_400).map(Some)),
    },
    Key { name: "redact.extra_patterns", set: |to, value| value.patterns().map(|new| to.extra_patterns.extend(new)) },
    Key { name: "run.order", set: |to, value| put(&mut to.run.order, value.names()) },
    Key { name: "mod.offer_percent", set: |to, value| put(&mut to.r#mod.offer_percent, value.number(1..=100)) },
    Key { name: "mod.auto", set: |to, value| put(&mut to.r#mod.auto, value.switch()) },
    Key { name: "mod.auto_tokens", set: |to, value| put(&mut to.r#mod.auto_tokens, value.number(POSITIVE)) },
    Key { name: "mod.away", set: |to, value| put(&mut to.r#mod.away, value.switch()) },
];

fn put<T>(setting: &mut T, value: Parsed<T>) -> Parsed<()> {
    value.map(|value| *setting = value)
}

impl Key {
    /// `mod.auto` is `CARRY_MOD_AUTO`.
    pub(super) fn variable(&self) -> String {
        format!("CARRY_{}", self.name.replace('.', "_").to_uppercase())
    }

    pub(super) fn is_about_redaction(&self) -> bool {
        self.name.starts_with("redact.")
    }
}

/// Whether only the user's own file may set the key with this name. A cloned project must not choose where a session is
/// sent, which program runs or what that may do.
pub(super) fn is_users_alone(name: &str) -> bool {
    ["summarizer.", "run.", "launch."].iter().any(|table| name.starts_with(table))
}

/// The assistant that a key is for, if it is `launch.ASSISTANT.args`.
pub(super) fn launched_by(name: &str) -> Option<&str> {
    name.strip_prefix("launch.")?.strip_suffix(".args")
}

/// A value as it was written.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    File(&'a DeValue<'a>),
    Variable(&'a str),
}

impl Value<'_> {
    fn number<T: TryFrom<u64> + PartialOrd + Display>(self, range: RangeInclusive<T>) -> Parsed<T> {
        let number = match self {
            Self::File(value) => value.as_integer().and_then(|n| u64::from_str_radix(n.as_str(), n.radix()).ok()),
            Self::Variable(text) => text.trim().parse().ok(),
        };
        number.and_then(|number| T::try_from(number).ok()).filter(|number| range.contains(number)).ok_or_else(|| {
            let bounded = T::try_from(u32::MAX.into()).is_ok_and(|huge| *range.end() < huge);
            let end = if bounded { format!("to {}", range.end()) } else { "up".to_owned() };
            format!("must be a whole number from {} {end}{}", range.start(), self.without_quotes())
        })
    }

    fn switch(self) -> Parsed<bool> {
        let switch = match self {
            Self::File(value) => value.as_bool(),
            Self::Variable(text) => match text.trim().to_lowercase().as_str() {
                "true" | "1" | "yes" | "on" => Some(true),
                "false" | "0" | "no" | "off" => Some(false),
                _ => None,
            },
        };
        switch.ok_or_else(|| format!("must be true or false{}", self.without_quotes()))
    }

    fn without_quotes(self) -> &'static str {
        if matches!(self, Self::File(DeValue::String(_))) { ", without quotes" } else { "" }
    }

    fn text(self) -> Parsed<String> {
        match self {
            Self::File(value) => value.as_str().map(str::to_owned).ok_or_else(|| "must be text in quotes".to_owned()),
            Self::Variable(text) => Ok(text.trim().to_owned()),
        }
    }

    /// An array of strings, or a string that `split` takes apart.
    fn list(self, split: impl FnOnce(&str) -> Option<Vec<String>>) -> Parsed<Vec<String>> {
        let list = match self {
            Self::File(DeValue::Array(items)) => {
                items.iter().map(|item| item.get_ref().as_str().map(str::to_owned)).collect()
            }
            _ => self.text().ok().and_then(|text| split(&text)),
        };
        list.ok_or_else(|| r#"must be a list, such as ["one", "two"]"#.to_owned())
    }

    fn names(self) -> Parsed<Vec<String>> {
        let is_name = |name: &&str| !matches!(*name, "" | "none");
        self.list(|text| Some(text.split([',', ' ']).filter(is_name).map(str::to_owned).collect()))
    }

    /// A string is taken apart as a shell would.
    pub(super) fn arguments(self) -> Parsed<Vec<String>> {
        self.list(shlex::split)
    }

    fn patterns(self) -> Parsed<Vec<String>> {
        let patterns = self
            .list(|text| Some(text.lines().filter(|line| !line.is_empty()).map(Into::into).collect()))
            .map_err(|_| "must be a list of patterns in single quotes, such as ['one', 'two']")?;
        for (pattern, number) in patterns.iter().zip(1..) {
            if let Some(flaw) = patterns::flaw(pattern, matches!(self, Self::Variable(_))) {
                return Err(format!("must hold regular expressions, but pattern {number} {flaw}"));
            }
        }
        Ok(patterns)
    }
}
