use std::path::Path;

use locksim_chaos::{Scenario, Sight, Step, run};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const GOOD: &str = "name = \"订单\"\n\n[actors.\"爱丽丝\"]\nsteps = [\"lock 订单:42 lease 1s\", \"work 2s\", \"unlock 订单:42\"]\n\n[[faults]]\nat = \"1s\"\ndo = \"kill replica:订单:42\"\n";

fn refusal(text: &str) -> String {
    Scenario::parse(text, Path::new("s.toml")).unwrap_err().to_string()
}

#[test]
fn an_error_names_the_file_the_line_the_cause_and_the_nearest_word() {
    for (old, new, expected) in [
        ("steps", "stpes", "s.toml:4: unknown key 'stpes' (did you mean steps?)"),
        ("work 2s", "wrok 2s", "s.toml:4: unknown step 'wrok' (did you mean work?)"),
        ("work 2s", "work 2", "s.toml:4: the duration '2' has no unit"),
        ("lease", "laese", "s.toml:4: unknown option 'laese' (did you mean lease?)"),
        ("kill", "kil", "s.toml:8: unknown action 'kil' (did you mean kill?)"),
        ("kill replica:订单:42", "kill n7", "s.toml:8: unknown node 'n7'"),
        ("kill replica:订单:42", "crash bob", "s.toml:8: unknown actor 'bob'"),
        ("kill replica:订单:42", "locks", "s.toml:8: locks only asks"),
        ("at = \"1s\"", "at = 1", "s.toml:7: the duration '1' has no unit"),
        ("at = \"1s\"\n", "", "s.toml:6: missing key 'at'"),
        ("[[faults]]", "[faults]", "s.toml:6: faults must be a list: write [[faults]]"),
        ("\"1s\"\n", "“1s”\n", "s.toml:7: not valid TOML"),
        ("steps", "copies = 0\nsteps", "s.toml:4: copies must be a whole number from 1 to 1000"),
        (
            "steps",
            "copies = 1000\nrepeat = 1000\nsteps",
            "s.toml:3: the limit is 1000 actors and 1000000 steps",
        ),
        (
            "steps",
            "client = 'custom'\nacquire = 'gone.lua'\nsteps",
            "s.toml:5: gone.lua cannot be read",
        ),
        (
            "steps",
            "client = 'custom'\nacquire = 'f('\nsteps",
            "s.toml:5: the acquire script does not compile",
        ),
        ("name", "cluster.config.min-replicas-to-write = 'x'\nname", "s.toml:1: CONFIG SET failed"),
        (
            "name",
            "expect.findings = ['lost-locks']\nname",
            "s.toml:1: unknown finding 'lost-locks' (did you mean lost-lock?)",
        ),
        ("name", "format = 2\nname", "s.toml:1: this locksim reads format 1 only"),
    ] {
        let refusal = refusal(&GOOD.replacen(old, new, 1));
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_history() {
    let folder = tempfile::tempdir().unwrap();
    let hash = |bytes: Vec<u8>| {
        std::fs::write(folder.path().join("s.toml"), bytes).unwrap();
        Scenario::load(&folder.path().join("s.toml"))
            .map(|scenario| run(&scenario, 0, Sight::Told).history_hash())
    };
    let windows = format!("\u{feff}{}", GOOD.replace('\n', "\r\n"));
    let clean = hash(GOOD.into()).unwrap();
    assert_eq!(hash(windows.encode_utf16().flat_map(u16::to_le_bytes).collect()), Ok(clean));
    assert_eq!(hash(windows.into()), Ok(clean));
    assert_eq!(hash(GOOD.replace("lock 订", "LOCK\u{3000}订").into()), Ok(clean));
    let gbk = encoding_rs::GBK.encode(GOOD).0.into_owned();
    assert_eq!(hash(gbk).unwrap_err().cause, "is not UTF-8 text; save it with the UTF-8 encoding");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn a_step_prints_as_words_that_parse_back(
        verb in prop::sample::select(&["lock", "try-lock", "unlock", "work", "write", "crash"]),
        words in prop::collection::vec(prop::sample::select(&["k", "\"a b\"", "wait 0s", "wait 1h", "lease 1.5s", "fair", "fenced", "2ms", "'"]), 0..4),
    ) {
        if let Ok(step) = Step::parse(format!("{verb} {}", words.join(" ")).as_bytes()) {
            prop_assert_eq!(Step::parse(step.to_string().as_bytes()), Ok(step));
        }
    }
}

#[test]
fn a_key_that_extends_a_broken_value_is_refused() {
    for text in ["a==\na.b=1", "==[\n{.", "#\na==\na.=", "==\n.="] {
        assert!(refusal(text).contains("not valid TOML"), "{}", refusal(text));
    }
}
