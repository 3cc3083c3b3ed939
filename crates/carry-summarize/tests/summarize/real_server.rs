//! The local backends against a real Ollama. docs/summarizers.md says how to run these.

use carry_core::Host;
use carry_summarize::Config;

use crate::{request, summarize};

fn config(id: &str) -> Config {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    let mut config = Config::new(id);
    (config.base_url, config.model) = (Some(variable("CARRY_TEST_OLLAMA")), Some(variable("CARRY_TEST_MODEL")));
    config.context_tokens = Some(4_096);
    config
}

/// A tiny model sometimes repeats itself until it is cut off, which is no fault of the backend.
async fn writes_a_brief(config: &Config) {
    for _ in 0..5 {
        match summarize(config, &Host::new("/home/dev"), &request()).await {
            Ok(brief) => return println!("{}: {brief:#?}", config.id),
            Err(error) => assert!(error.starts_with("the answer was"), "{error}"),
        }
    }
    panic!("{} gave no brief in five tries", config.id);
}

#[tokio::test]
#[ignore = "needs a running Ollama"]
async fn ollama_writes_a_brief_with_an_installed_model() {
    let mut config = config("ollama");
    config.model = None;
    writes_a_brief(&config).await;
}

#[tokio::test]
#[ignore = "needs a running Ollama"]
async fn a_compatible_server_writes_a_brief() {
    writes_a_brief(&config("openai-compatible")).await;
}

#[tokio::test]
#[ignore = "needs a running Ollama"]
async fn a_missing_model_is_named() {
    for id in ["ollama", "openai-compatible"] {
        let mut config = config(id);
        config.model = Some("absent".to_owned());
        let error = summarize(&config, &Host::new("/home/dev"), &request()).await.unwrap_err();
        assert!(error.contains("HTTP 404") && error.contains("absent"), "{error}");
    }
}
