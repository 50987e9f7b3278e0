use locksim_chaos::{Scenario, Seeds, Sight, run, sweep};
use locksim_world::{Cause, FindingKind};

use crate::{CORRECT, breadth, fixture, parse};

fn two_actors() -> Scenario {
    Scenario::load(&fixture("searches/two-actors.toml")).unwrap()
}

#[test]
fn a_thousand_seeds_find_the_lost_lock_and_shrink_it_to_three_faults() {
    let scenario = two_actors();
    let found = sweep(&scenario, Seeds { first: 0, count: 1000 }, || {});
    let lost =
        [FindingKind::TwoHolders, FindingKind::LostLock].map(|kind| (kind, Some(Cause::Failover)));
    let group = found.groups.iter().find(|group| group.signature == lost.into()).unwrap();

    let shrunk = parse(&group.shrink(&scenario).text);
    assert!((1..=3).contains(&shrunk.faults.len()) && !shrunk.draws_faults(), "{shrunk:?}");
    let again = sweep(&shrunk, shrunk.seeds, || {});
    assert_eq!((&again.groups[0].signature, again.misfires.len()), (&group.signature, 0));
}

#[test]
fn every_shrunk_file_fails_as_its_seeds_did() {
    for program in CORRECT {
        let scenario = parse(&format!("{program}\n[chaos]"));
        let found = sweep(&scenario, Seeds { first: 0, count: breadth(60) }, || {});
        for group in found.groups.iter().filter(|group| !group.is_expected) {
            let text = group.shrink(&scenario).text;
            let shrunk = parse(&text);
            assert_eq!(
                sweep(&shrunk, shrunk.seeds, || {}).groups[0].signature,
                group.signature,
                "{text}"
            );
        }
    }
}

#[test]
fn correct_actors_give_no_finding_without_faults() {
    for program in CORRECT {
        let scenario = parse(&format!("{program}\n[chaos]\nfaults = []"));
        for seed in 0..breadth(50) {
            let run = run(&scenario, seed, Sight::Told);
            assert_eq!((run.findings, run.throws), (vec![], vec![]), "seed {seed} of {program}");
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing_and_ranges_add_up() {
    let scenario = two_actors();
    let on = |threads, first, count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| sweep(&scenario, Seeds { first, count }, || {}))
    };
    let whole = on(1, 0, 120);
    assert_eq!(on(5, 0, 120), whole);
    assert_eq!(
        on(2, 0, 50).history_hash.wrapping_add(on(2, 50, 70).history_hash),
        whole.history_hash
    );
    assert_ne!(on(1, 0, 1).history_hash, on(1, 1, 1).history_hash);
}
