//! One libFuzzer program for every parser. `FUZZ_TARGET` picks which, and any panic is a find.
#![no_main]

mod scripts;
mod session;

use std::path::Path;
use std::sync::LazyLock;

use locksim_chaos::{Scenario, Step};
use locksim_resp::{Argv, RequestReader};
use locksim_world::{Action, Snapshot, Topology};
use session::Session;
use xxhash_rust::xxh3::xxh3_64;

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("FUZZ_TARGET").unwrap_or_default().as_str() {
        "requests" => requests,
        "actions" => actions,
        "scenarios" => scenarios,
        "struct" => scripts::structs,
        "cjson" => scripts::json,
        "cmsgpack" => scripts::message_pack,
        "dump" => dump,
        "data-file" => data_file,
        other => panic!("there is no target '{other}'"),
    });

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));

/// Bytes give the same requests however they are split, and a node survives them.
fn requests(input: &[u8]) {
    assert_eq!(frame(input, usize::MAX), frame(input, 3));
    Session::new(Topology::Standalone).send(input);
}

fn frame(input: &[u8], piece_bytes: usize) -> Vec<Argv> {
    let (mut reader, mut requests) = (RequestReader::default(), Vec::new());
    for piece in input.chunks(piece_bytes) {
        reader.feed(piece);
        while let Some(request) = reader.next_request(true).transpose() {
            let Ok(request) = request else { return requests };
            requests.push(request);
        }
    }
    requests
}

/// Each line is an action, which must print as words that parse back, or else a request.
fn actions(input: &[u8]) {
    let mut session = Session::new(Topology::Cluster);
    for line in String::from_utf8_lossy(input).lines() {
        if let Ok(action) = line.parse::<Action>() {
            assert_eq!(action.to_string().parse().as_ref(), Ok(&action));
            _ = session.world.act(action);
        } else {
            session.send(format!("{line}\n").as_bytes());
        }
    }
}

fn scenarios(input: &[u8]) {
    for step in input.split(|&byte| byte == b'\n').flat_map(Step::parse) {
        assert_eq!(Step::parse(step.to_string().as_bytes()), Ok(step));
    }
    // A scenario can name script files, and must not reach any outside the fuzzer's folder.
    let text = String::from_utf8_lossy(input).replace(['/', '\\'], "_");
    if let Err(error) = Scenario::parse(&text, Path::new("scenario.toml")) {
        assert!(!error.to_string().is_empty());
    }
}

fn dump(input: &[u8]) {
    let mut session = Session::new(Topology::Standalone);
    session.call(&[b"RESTORE", b"k", b"0", &sealed(b"locksim\x01", input)]);
    session.use_every_key();
}

fn data_file(input: &[u8]) {
    let file = sealed(b"LOCKSIM\n\x01\0", input);
    for topology in [Topology::Standalone, Topology::Cluster] {
        if let Ok(snapshot) = Snapshot::decode(&file, session::layout(topology)) {
            Session::loading(topology, snapshot).use_every_key();
        }
    }
}

/// Adds the header and the checksum, which mutation would never get right.
fn sealed(header: &[u8], body: &[u8]) -> Vec<u8> {
    let mut bytes = [header, body].concat();
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}
