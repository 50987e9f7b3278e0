//! The manual's command lines and scenario files.

use std::path::Path;

use locksim_chaos::{Scenario, sweep};
use locksim_test_support::Client;

use crate::process::Server;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn each_console_example_prints_what_the_manual_shows() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_locksim")).parent().unwrap();
    for page in ["command-line.md", "actions.md", "scenarios.md"] {
        let server = Server::start("--clock manual");
        Client::connect(server.addrs()[1]).run("SET order:42 alice NX PX 30000");
        let text = std::fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap();
        let examples: Vec<&str> =
            blocks(&text, "console").flat_map(|block| block.split("$ locksim ").skip(1)).collect();
        assert!(!examples.is_empty());
        for example in examples {
            let (arguments, shown) = example.split_once('\n').unwrap();
            let mut command = crate::process::locksim(arguments);
            command
                .current_dir(ROOT)
                .env("PATH", binaries)
                .env("LOCKSIM_CONTROL_PORT", server.control().port().to_string());
            let output = command.output().unwrap();
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            match shown.trim_end().strip_suffix('…') {
                Some(start) => assert!(printed.starts_with(start), "{arguments}: {printed}"),
                None => assert_eq!(printed.trim_end(), shown.trim_end(), "{arguments}"),
            }
        }
    }
}

#[test]
fn each_scenario_in_the_manual_passes() {
    let text = std::fs::read_to_string(format!("{ROOT}/docs/scenarios.md")).unwrap();
    let scenarios: Vec<_> = blocks(&text, "toml")
        .map(|block| Scenario::parse(block, Path::new("manual")).unwrap())
        .collect();
    assert!(!scenarios.is_empty());
    assert!(scenarios.iter().all(|scenario| sweep(scenario, scenario.seeds, || {}).passed()));
}

fn blocks<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    text.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}
