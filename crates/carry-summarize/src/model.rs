//! Makes a summarizer out of anything that answers a prompt.

use carry_core::{Brief, Summarizer, SummaryError, SummaryRequest, async_trait};

use crate::answer::read_brief;
use crate::prompt::{Plan, Prompt, write_brief};

/// A language model, however it is reached. [`ModelSummarizer`] does the rest.
#[async_trait]
pub trait Model: Send + Sync {
    /// How many tokens a prompt and its answer may take between them.
    fn context_tokens(&self) -> usize;

    /// The model's whole answer. One that was refused or cut off is an error.
    async fn answer(&self, prompt: &Prompt) -> Result<String, SummaryError>;

    /// Exactly what [`Self::answer`] would send, without credentials.
    fn preview(&self, prompt: &Prompt) -> String {
        format!("{}\n\n{}", prompt.instructions, prompt.input)
    }
}

/// A [`Summarizer`] that condenses the transcript to a [`Model`]'s context, in several requests if need be.
///
/// ```
/// use carry_summarize::{Backend, Backends, Model, ModelSummarizer, Prompt, SummaryError, async_trait};
///
/// struct Counter;
///
/// #[async_trait]
/// impl Model for Counter {
///     fn context_tokens(&self) -> usize {
///         8_192
///     }
///
///     async fn answer(&self, prompt: &Prompt) -> Result<String, SummaryError> {
///         Ok(format!(r#"{{"status": "{} requests so far."}}"#, prompt.input.matches("\nUSER").count()))
///     }
/// }
///
/// let counter = Backend::new("counter", "Counter", |config, _| Ok(Box::new(ModelSummarizer::new(&config.id, Counter))));
/// assert!(Backends::builtin().with(counter).iter().any(|backend| backend.id == "counter"));
/// ```
pub struct ModelSummarizer {
    id: String,
    model: Box<dyn Model>,
}

impl ModelSummarizer {
    /// The summarizer that users choose as `id`.
    pub fn new(id: impl Into<String>, model: impl Model + 'static) -> Self {
        Self { id: id.into(), model: Box::new(model) }
    }
}

#[async_trait]
impl Summarizer for ModelSummarizer {
    fn id(&self) -> &str {
        &self.id
    }

    async fn summarize(&self, request: &SummaryRequest) -> Result<Brief, SummaryError> {
        let plan = Plan::new(request, self.model.context_tokens());
        let mut previous = request.previous.as_ref().map(write_brief).unwrap_or_default();
        let mut brief = Brief::default();
        let mut notes = Vec::new();
        for index in 0..plan.pieces() {
            let mut decisions = brief.decisions;
            brief = read_brief(&self.model.answer(&plan.prompt(index, &previous)).await?)?;
            // Each answer has only its own piece's decisions and notes.
            add_new(&mut decisions, brief.decisions);
            add_new(&mut notes, std::mem::take(&mut brief.notes));
            brief.decisions = decisions;
            previous = write_brief(&brief);
        }
        if request.wants_notes {
            brief.notes = notes;
        }
        Ok(brief)
    }

    fn preview(&self, request: &SummaryRequest) -> Option<String> {
        let plan = Plan::new(request, self.model.context_tokens());
        let first = request.previous.as_ref().map(write_brief).unwrap_or_default();
        let previews = (0..plan.pieces()).map(|index| {
            let previous = if index == 0 { first.clone() } else { format!("(the answer to request {index})") };
            let preview = self.model.preview(&plan.prompt(index, &previous));
            match plan.pieces() {
                1 => preview,
                count => format!("--- request {} of {count} ---\n{preview}", index + 1),
            }
        });
        Some(previews.collect::<Vec<_>>().join("\n\n"))
    }
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, items: Vec<T>) {
    for item in items {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}
