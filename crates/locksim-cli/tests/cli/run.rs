//! `locksim run`.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::process::{assert_refused, locksim};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures");

fn folder_with(fixture: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::copy(Path::new(FIXTURES).join(fixture), folder.path().join("s.toml")).unwrap();
    folder
}

fn run(folder: &TempDir, arguments: &str) -> (Option<i32>, String) {
    let output = locksim(&format!("run {arguments}")).current_dir(folder).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn json_has_the_promised_fields() {
    let (status, text) =
        run(&folder_with("scenarios/lost-on-failover.toml"), "s.toml s.toml --json");
    let outcomes: Vec<Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((status, outcomes.len(), &outcomes[0]), (Some(0), 2, &outcomes[1]));
    let outcome = &outcomes[0];
    assert_eq!((&outcome["passed"], &outcome["runs"]), (&true.into(), &1.into()));
    assert_eq!(outcome["failed_seeds"].to_string(), "[]");
    assert_eq!(outcome["findings"][0]["owners"].to_string(), r#"["alice","bob"]"#);
    assert_eq!(outcome["history_hash"].as_str().unwrap().len(), 16);
}

#[test]
fn a_search_fails_and_leaves_files_that_fail_again() {
    let folder = folder_with("searches/two-actors.toml");
    let (status, story) = run(&folder, "s.toml --seeds 0..100 --html t.html --junit out/j.xml");
    assert_eq!(status, Some(1));
    assert!(story.starts_with("FAIL  Two services share a lock ("), "{story}");
    assert!(fs::read_to_string(folder.path().join("t.html")).unwrap().contains("shrunk to"));
    assert!(fs::read_to_string(folder.path().join("out/j.xml")).unwrap().contains("<failure"));
    let shrunk: Vec<_> = fs::read_dir(folder.path().join("locksim-failures")).unwrap().collect();
    assert!(!shrunk.is_empty());
    for file in shrunk {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert_eq!(run(&folder, &format!("locksim-failures/{name}")).0, Some(1), "{name}");
    }
}

#[test]
fn names_stay_text_on_the_terminal_and_in_xml() {
    let folder = TempDir::new().unwrap();
    let key = r"<b>&\u001b[2J";
    let scenario = format!(
        "name = \"{key}\"\nactors.a.steps = [\"lock {key} lease 1s\", \"work 2s\", \"unlock {key}\"]"
    );
    fs::write(folder.path().join("s.toml"), scenario).unwrap();
    let (_, story) = run(&folder, "s.toml --junit j.xml");
    let xml = fs::read_to_string(folder.path().join("j.xml")).unwrap();
    assert!(story.contains(r"release <b>&\u{1b}[2J") && !story.contains('\u{1b}'), "{story}");
    assert!(xml.contains(r"&lt;b&gt;&amp;\u{1b}[2J") && !xml.contains("<b>"), "{xml}");
}

#[test]
fn bad_input_is_refused_before_anything_runs() {
    let folder = folder_with("scenarios/deadlock.toml");
    fs::write(folder.path().join("typo.toml"), "\n[actor.alice]").unwrap();
    fs::write(folder.path().join("empty.toml"), "").unwrap();
    for (arguments, cause) in [
        ("s.toml typo.toml", "typo.toml:2: unknown key 'actor' (did you mean actors?)"),
        ("s.toml gone.toml", "gone.toml: cannot be read"),
        ("empty.toml", "empty.toml: it has no actors"),
        ("s.toml --seeds 5..5", "the range holds no seed"),
        ("s.toml --html s.toml", "s.toml is a scenario"),
    ] {
        assert_refused(locksim(&format!("run {arguments}")).current_dir(&folder), cause);
    }
}
