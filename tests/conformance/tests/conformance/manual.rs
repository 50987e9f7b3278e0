//! The lists in `docs/commands.md` are those of the code.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

use locksim_node::{ABSENT_COMMANDS, setting_names};

use crate::{list, standalone};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");

/// Names under headings, which keep their order by name.
type Groups = BTreeMap<String, BTreeSet<String>>;

fn table(title: &str, groups: Groups) -> String {
    let row = |(group, names): (String, BTreeSet<String>)| {
        let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
        format!("| {group} | {} |\n", names.join(", "))
    };
    format!("{title}\n|---|---|\n{}", groups.into_iter().map(row).collect::<String>())
}

fn grouped<A: ToString, B: ToString>(pairs: impl IntoIterator<Item = (A, B)>) -> Groups {
    let mut groups = Groups::new();
    for (group, name) in pairs {
        groups.entry(group.to_string()).or_default().insert(name.to_string());
    }
    groups
}

/// As typed, and without the containers whose subcommands are there.
fn spelled(names: &[impl AsRef<str>]) -> impl Iterator<Item = (&str, String)> {
    let all = || names.iter().map(AsRef::as_ref);
    let is_container = move |name: &str| all().any(|other| other == format!("{name}|help"));
    let shown = all().filter(move |name| !name.ends_with("|help") && !is_container(name));
    shown.map(|name| (name, name.replace('|', " ").to_uppercase()))
}

fn present() -> Groups {
    let (_sim, mut client) = standalone();
    let names = list(&mut client, "COMMAND LIST");
    grouped(spelled(&names).map(|(name, spelling)| {
        let docs = client.call(&["COMMAND", "DOCS", name]);
        (docs.items()[1].items()[3].text(), spelling)
    }))
}

fn absent() -> Groups {
    grouped(ABSENT_COMMANDS.iter().flat_map(|(group, names)| {
        let names: Vec<_> = names.split(' ').collect();
        spelled(&names).map(|(_, spelling)| (group, spelling)).collect::<Vec<_>>()
    }))
}

#[test]
fn the_manual_lists_what_the_code_has() {
    let settings = grouped(setting_names().map(|(name, kind)| (kind, name)));
    let tables = [
        ("| Group | Commands |", present()),
        ("| Purpose | Absent commands |", absent()),
        ("| Kind | Settings |", settings),
    ];
    let written = fs::read_to_string(PAGE).unwrap();
    let mut page = written.clone();
    for (title, groups) in tables {
        let start = page.find(title).unwrap();
        let end = start + page[start..].find("\n\n").unwrap() + 1;
        page.replace_range(start..end, &table(title, groups));
    }
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(PAGE, page).unwrap();
    }
    assert!(page == written, "stale: run `UPDATE_DOCS=1 cargo test -p locksim-conformance manual`");
}
