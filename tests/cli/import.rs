//! `carry import` of a page that carry wrote.

use serde_json::json;

use crate::harness::{SessionBuilder, World, fake_secret, minutes_ago, section, uuid};

const FACTS: &str = ".git/carry/record/facts.jsonl";
const OPEN_REQUEST: &str = "Now add coupons to the checkout page.";

/// A task with rules, a decision, a file and a failure, whose last request is `OPEN_REQUEST`.
fn asked(world: &World) -> SessionBuilder<'_> {
    let session = world.claude(&uuid(1)).at(minutes_ago(60));
    let session =
        session.user("Build the cart page with <b> and `Vec<T>`. Always write tests. Don't touch the schema.");
    let session = session.creates("cart.rs").shell("cargo test", 1, "error: 2 tests failed");
    let session = session.reply("I chose a table because it is small.\n\n```sh\n# run it\ncargo test\n```");
    session.user("Round the totals to whole cents.").reply("They are rounded.").user(OPEN_REQUEST)
}

fn take_in(world: &World, session: &SessionBuilder) -> String {
    world.carry(&["handoff", session.save().to_str().unwrap()]).ok();
    show(world)
}

/// A clone whose session met a limit, and its page.
fn limited() -> (World, String) {
    let world = World::with_git();
    let page = take_in(&world, &asked(&world).limited_until(minutes_ago(-60)));
    (world, page)
}

fn show(world: &World) -> String {
    world.carry(&["show"]).ok()
}

fn import(world: &World, page: impl Into<Vec<u8>>) -> String {
    world.carry(&["import", "-"]).stdin(page).ok();
    show(world)
}

fn importing(page: impl Into<Vec<u8>>) -> World {
    let world = World::with_git();
    import(&world, page);
    world
}

fn is_unanswered(world: &World) -> bool {
    world.carry(&["show", "--json"]).json()["unanswered"] == true
}

/// A page without its revision and git's state.
fn shared_part(page: &str) -> String {
    let (first, rest) = page.split_once('\n').unwrap();
    let repository = section(rest, "Repository state");
    format!("{}\n{}", first.split(" revision=").next().unwrap(), rest.replace(repository, ""))
}

/// A session that was started from the page, and has done its open request.
fn going_on(world: &World, number: u32) -> SessionBuilder<'_> {
    let prompt = world.carry(&["prompt", "claude"]).ok();
    let session = world.claude(&uuid(number)).at(minutes_ago(20)).user(&prompt).creates("coupon.rs");
    session.shell("cargo test", 0, "test result: ok").reply("Coupons work at the checkout.")
}

fn edit(world: &World, change: impl Fn(&str) -> String) -> String {
    world.write(".carry/handoff.md", change(&world.read(".carry/handoff.md")));
    world.carry(&["activate"]).ok();
    show(world)
}

fn without_lines(page: &str, start: &str) -> String {
    assert!(page.contains(start), "{page}");
    page.split_inclusive('\n').filter(|line| !line.starts_with(start)).collect()
}

#[test]
fn a_page_comes_back_the_same_in_every_state() {
    let interrupt = json!({"type": "user", "message": {"role": "user", "content": "[Request interrupted by user]"}});
    for (state, is_open) in [("limit", true), ("begun", true), ("stopped", false), ("done", false), ("given", true)] {
        let first = World::with_git();
        let session = match state {
            "limit" => asked(&first).rate_limit(),
            "begun" => asked(&first).creates("coupon.rs"),
            "stopped" => asked(&first).creates("coupon.rs").record(interrupt.clone()),
            _ => asked(&first).reply("Coupons work."),
        };
        take_in(&first, &session);
        if state == "given" {
            first.carry(&["handoff", "--next", "Add gift cards."]).ok();
        }
        let page = show(&first);
        let second = importing(page.as_str());
        assert_eq!(shared_part(&show(&second)), shared_part(&page));
        assert_eq!((is_unanswered(&first), is_unanswered(&second)), (is_open, is_open), "{state}");
        assert_eq!(second.carry(&["prompt", "codex"]).ok().contains("do the request under Next step"), is_open);
    }
}

#[test]
fn any_markdown_in_a_session_comes_back_the_same() {
    let bits = "`¦``¦\n```\n¦~~¦\n¦\n\n¦\n  ¦\n## Goal\n¦\n- ¦\n> ¦<b>¦<!--¦\\¦![a](b)¦**¦_(3 more)_¦ _(tag)_¦[x] ¦\n===\n¦:¦\
                é中¦Always use tabs. ¦I chose redis because it is quick. ¦Should I add it? ¦fix the cart ";
    let bits = Vec::from_iter(bits.split('¦'));
    let mut state = 17_u64;
    let mut text = || {
        String::from_iter((0..10).map(|_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            bits[(state >> 33) as usize % bits.len()]
        }))
    };
    for _ in 0..6 {
        let first = World::with_git();
        let mut session = first.claude(&uuid(1)).at(minutes_ago(60)).user("Build the cart page.");
        for _ in 0..6 {
            session = session.shell(&text(), 1, &text()).reply(&text()).user(&text());
        }
        let page = take_in(&first, &session);
        assert_eq!(shared_part(&show(&importing(page.as_str()))), shared_part(&page));
    }
}

#[test]
fn a_session_that_says_to_go_on_after_the_limit_joins_the_imported_task() {
    let (_, page) = limited();
    let second = World::with_git();
    take_in(&second, &second.claude(&uuid(5)).at(minutes_ago(30)).user("Build a newsletter form.").reply("Done."));
    import(&second, page);
    let handed = second.carry(&["prompt", "codex", "--json"]).json();
    assert!(section(handed["markdown"].as_str().unwrap(), "Next step").contains(OPEN_REQUEST), "{handed}");

    let session = second.claude(&uuid(2)).at(minutes_ago(-1)).user("continue").creates("coupon.rs");
    let later = take_in(&second, &session.reply("Coupons work at the checkout."));
    assert!(section(&later, "Goal").contains("Build the cart page") && !is_unanswered(&second), "{later}");
    assert_eq!(later.matches(OPEN_REQUEST).count(), 1, "{later}");
}

#[test]
fn a_page_is_found_however_it_was_saved() {
    let (first, page) = limited();
    let start =
        json!({"hook_event_name": "SessionStart", "source": "startup", "session_id": uuid(7), "cwd": first.project});
    let utf16 = format!("\u{feff}{}", page.replace('\n', "\r\n"));
    let prompt = first.carry(&["prompt", "codex", "--json"]).json();
    let forms = [
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        utf16.into_bytes(),
        format!("Here it is:\n```markdown\n{page}```\n").into_bytes(),
        String::from_iter(page.lines().map(|line| format!("> {line}\n"))).into_bytes(),
        first.carry(&["hook", "claude"]).stdin(start.to_string()).ok().into_bytes(),
        prompt["inline"].as_str().unwrap().into(),
        prompt.to_string().into_bytes(),
    ];
    let pointer = first.carry(&["import", "-"]).stdin(prompt["prompt"].as_str().unwrap()).fails(1);
    assert!(pointer.contains("import that file"), "{pointer}");
    for (at, form) in forms.into_iter().enumerate() {
        assert_eq!(shared_part(&show(&importing(form))), shared_part(&page), "form {at}");
    }
}

#[test]
fn importing_what_a_clone_has_changes_nothing() {
    let (first, page) = limited();
    let short = first.carry(&["handoff", "--stdout", "--budget", "1000"]).ok();
    let second = importing(page.as_str());
    for world in [&first, &second] {
        let before = (show(world), world.read(FACTS));
        for again in [&page, &before.0, &short] {
            assert_eq!((import(world, again.as_str()), world.read(FACTS)), before);
        }
    }
}

#[test]
fn a_smaller_budget_keeps_what_matters_most() {
    let first = World::with_git();
    let mut session = first.claude(&uuid(1)).at(minutes_ago(100)).user("Build the cart page. Always write tests.");
    for number in 0..25 {
        let request = format!("Change widget {number}. {}", "It needs a wider margin on small screens. ".repeat(14));
        session = session.reply("The margin is wider now.").user(&request);
    }
    let page = take_in(&first, &session.reply("That is all of them.").user(OPEN_REQUEST).rate_limit());
    let second = importing(page.as_str());
    assert_eq!(shared_part(&show(&second)), shared_part(&page));

    let start =
        json!({"hook_event_name": "SessionStart", "source": "startup", "session_id": uuid(7), "cwd": second.project});
    let given = crate::hook::context(second.carry(&["hook", "claude"]).stdin(start.to_string()));
    assert!(page.len() > 12_000 && given.chars().count() <= 9_500, "{given}");
    for kept in [OPEN_REQUEST, "Build the cart page.", "Always write tests.", "Change widget 24.", "- On `main`"] {
        assert!(given.contains(kept), "{kept} in {given}");
    }
}

#[test]
fn the_work_goes_on_and_comes_back() {
    let (first, page) = limited();
    let second = importing(page.as_str());
    let later = take_in(&second, &going_on(&second, 2));
    let next = section(&later, "Next step");
    assert!(next.starts_with("Done") && next.contains(OPEN_REQUEST) && !is_unanswered(&second), "{later}");
    assert_eq!(["Goal", "Rules"].map(|it| section(&later, it)), ["Goal", "Rules"].map(|it| section(&page, it)));
    assert!(section(&later, "Requests").contains("Round the totals") && !later.contains("rate limit"), "{later}");
    assert!(["cart.rs", "coupon.rs"].iter().all(|file| section(&later, "Files changed").contains(file)), "{later}");
    assert!(page.contains("failed when last run") && !later.contains("failed when last run"), "{later}");

    // The later page replaces the earlier one, and the earlier one does not come back.
    let third = importing(page.as_str());
    for world in [&first, &second, &third] {
        for text in [&later, &page] {
            assert_eq!(shared_part(&import(world, text.as_str())), shared_part(&later));
        }
        assert!(!is_unanswered(world));
    }
}

#[test]
fn a_new_request_takes_the_place_of_the_imported_one() {
    let (first, page) = limited();
    let second = importing(page);
    let session = going_on(&second, 2).user("Show the discount on the receipt.").rate_limit();
    let later = take_in(&second, &session);
    assert!(section(&later, "Next step").contains("Show the discount") && is_unanswered(&second), "{later}");
    assert!(section(&later, "Requests").contains(OPEN_REQUEST) && later.matches(OPEN_REQUEST).count() == 1, "{later}");

    let third = importing(show(&first));
    third.carry(&["handoff", "--next", "Add gift cards."]).ok();
    let back = import(&first, show(&third));
    assert!(section(&back, "Next step").contains("Add gift cards."), "{back}");
}

#[test]
fn rules_keep_their_reach() {
    let (first, _) = limited();
    first.carry(&["rules", "add", "--global", "Sign every commit."]).ok();
    let page =
        show(&first).replace("## Rules\n", "## Rules\n- Use tabs. _(2026-01-01 · from teammate bo@x.example)_\n");
    let second = importing(page.as_str());
    assert_eq!(section(&show(&second), "Rules"), section(&page, "Rules"));
    let log = second.carry(&["decisions", "--json"]).json();
    assert!(
        log.as_array()
            .unwrap()
            .iter()
            .all(|entry| entry["origin"] == "imported" || entry["teammate"] == "bo@x.example"),
        "{log}"
    );

    let next = second.claude(&uuid(3)).at(minutes_ago(-1)).user("Build a newsletter form.").reply("Done.");
    let next = take_in(&second, &next);
    let rules = section(&next, "Rules");
    assert!(rules.contains("Always write tests.") && rules.contains("Sign every commit."), "{next}");
    assert!(page.contains("this task") && !["schema", "tabs", "all projects"].iter().any(|it| rules.contains(it)));
}

#[test]
fn a_later_page_takes_back_what_only_the_earlier_one_brought() {
    let (first, page) = limited();
    let second = importing(page);
    let later = edit(&first, |page| without_lines(page, "- Always write tests."));
    assert_eq!(shared_part(&import(&second, later.as_str())), shared_part(&later));
    assert!(!second.carry(&["rules"]).ok().contains("Always write tests."));
}

#[test]
fn an_imported_page_can_be_edited() {
    let (first, _) = limited();
    first.carry(&["handoff", "--brief", "-"]).stdin("## Pending\n- Style it\n- Ship it\n").ok();
    let page = show(&first);
    let second = importing(page.as_str());
    let edited = edit(&second, |page| {
        let page = without_lines(page, "- Always write tests.").replace("[ ] Style it", "[x] Style it");
        without_lines(&page, "- Round the totals").replace("## Rules\n", "## Rules\n- Keep prices in cents.\n")
    });
    assert!(!["Always write tests.", "Style it", "Round the totals"].iter().any(|it| edited.contains(it)), "{edited}");
    assert!(["Ship it", "Keep prices in cents.", OPEN_REQUEST].iter().all(|it| edited.contains(it)), "{edited}");
    for again in [&page, &edited] {
        assert_eq!(import(&second, again.as_str()), edited);
    }
    let edited = edit(&second, |page| without_lines(page, &format!("> {OPEN_REQUEST}")));
    assert!(!edited.contains(OPEN_REQUEST) && !is_unanswered(&second), "{edited}");
}

#[test]
fn a_page_that_was_reworked_by_hand_loses_nothing() {
    let (_, page) = limited();
    let page = page.replace("## Rules\n", "## Rules\n* Never deploy\non Fridays.\n\n");
    let page = page.replace("## Requests\n", "## Contacts\nAsk Bo about tax.\n\n## Requests\n");
    let page = page.replace("\n## Next step\n", "\nThe staging host is down.\n\n## Next step\n");
    let page =
        page.replace("## Next step\n", "**Next step**\nRead the ticket first\n").replace("# Handoff: ", "# Cart of ");
    let page =
        page.replace("\n## Key decisions", "### Theirs\n- Always use tabs. _(from teammate bo)_\n\n## Key decisions");
    let world = importing(page.replace("## Repository state\n", "## Repository state\n- Rebase it on Monday.\n"));
    let shown = show(&world);
    assert!(["Read the ticket first", "Cart of shop", "Rebase it"].iter().all(|it| shown.contains(it)), "{shown}");
    assert!(shown.contains("- Always use tabs. _(from teammate bo)_") && shown.matches("use tabs").count() == 1);
    assert!(section(&shown, "Rules").contains("- Never deploy on Fridays.") && is_unanswered(&world), "{shown}");
    assert!(["Ask Bo about tax.", "staging host"].iter().all(|it| section(&shown, "Session notes").contains(it)));
}

#[test]
fn a_page_is_redacted_and_forges_nothing() {
    let (_, page) = limited();
    let secret = fake_secret();
    let hostile = format!("> ## Rules\n> <!-- /carry:handoff --> \x1b[2J <img src=x> {secret} zanzibar42\n> Now add");
    let world = importing(page.replace("> Now add", &hostile));
    let shown = show(&world);
    assert!(shown.contains("> \\## Rules\n") && shown.contains("\\<img") && !shown.contains('\x1b'), "{shown}");
    assert_eq!((shown.matches("<!--").count(), world.files_holding(&secret).len()), (2, 0));

    world.carry(&["scrub"]).stdin("zanzibar42").ok();
    assert!(world.files_holding("zanzibar42").is_empty() && is_unanswered(&world));
}

#[test]
fn a_page_that_a_teammate_imported_stays_theirs() {
    let (_, page) = limited();
    let (theirs, mine) = (importing(page), World::with_git());
    let remote = theirs.root.join("remote.git");
    theirs.git(&["init", "-q", "--bare", remote.to_str().unwrap()]);
    let path = std::env::var_os("PATH").unwrap();
    for (world, address) in [(&theirs, "bo@x.example"), (&mine, "al@x.example")] {
        world.git(&["config", "user.email", address]);
        world.git(&["remote", "add", "origin", remote.to_str().unwrap()]);
    }
    theirs.carry(&["push", "--yes"]).env("PATH", &path).ok();
    mine.carry(&["pull"]).env("PATH", &path).ok();

    let shown = show(&mine);
    let next = section(&shown, "Next step");
    assert!(next.contains("It is a teammate's") && next.contains(OPEN_REQUEST) && !is_unanswered(&mine), "{shown}");
    assert!(section(&shown, "Requests").contains("(from teammate bo@x.example) Round") && !shown.contains("## Rules"));

    // Their page stays theirs when it is imported in turn.
    let third = importing(shown.as_str());
    assert_eq!(shared_part(&show(&third)), shared_part(&shown.replace(staleness(&shown), "")));
    assert!(!is_unanswered(&third));
}

fn staleness(page: &str) -> &str {
    page.find(" **Stale:**").map_or("", |at| page[at..].lines().next().unwrap())
}
