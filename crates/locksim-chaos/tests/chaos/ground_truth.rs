//! The observer, given only what a server sees, against what the actors really did. Each way in
//! which they may differ is listed in the documentation of findings.

use std::collections::BTreeMap;

use locksim_chaos::{Ending, Run, Sight, TrueHold, run};
use locksim_world::{Finding, FindingKind};

use crate::{CORRECT, breadth, parse};

fn is_by(owner: &str, actor: &str) -> bool {
    owner.split(':').next() == Some(actor)
}

fn is_about(finding: &Finding, actors: [&str; 2]) -> bool {
    actors.iter().all(|actor| finding.owners.iter().any(|owner| is_by(owner, actor)))
}

/// Why the server had no sign that a holder was still at work.
fn excuse_for_miss(holds: [&TrueHold; 2]) -> Option<&'static str> {
    holds.iter().find_map(|hold| match hold.ending {
        Ending::Answered { .. } => None,
        Ending::Crashed | Ending::Kept | Ending::Unanswered => Some("a release that never arrived"),
    })
}

/// Why an owner that the server took for a holder was not one.
fn excuse_for_alarm(finding: &Finding, run: &Run) -> Option<&'static str> {
    finding.owners.iter().find_map(|owner| {
        let mut own = run
            .holds
            .iter()
            .filter(|hold| is_by(owner, &hold.actor) && hold.lock == finding.locks[0].as_bytes());
        let latest = own.rfind(|hold| hold.from <= finding.at_ms);
        let has_given_up = run.throws.iter().any(|throw| {
            is_by(owner, &throw.actor)
                && throw.step.contains("lock ")
                && !throw.step.starts_with("un")
        });
        match latest.map(|hold| (hold.until, hold.ending)) {
            Some((until, _)) if finding.at_ms < until => None,
            Some((_, Ending::Crashed)) => Some("a death that nobody told"),
            Some((_, Ending::Unanswered)) => Some("a release that never arrived"),
            Some((_, Ending::Answered { at, .. })) if finding.at_ms <= at => {
                Some("a release on its way")
            }
            _ if has_given_up => Some("a grant that its client did not take"),
            _ => was_on_its_way(owner, finding, run).then_some("a grant on its way"),
        }
    })
}

/// Whether the owner's program learnt of its grant only after the other holder had left.
fn was_on_its_way(owner: &str, finding: &Finding, run: &Run) -> bool {
    let next = run.holds.iter().find(|hold| is_by(owner, &hold.actor) && hold.from > finding.at_ms);
    let mut others =
        run.holds.iter().filter(|hold| !is_by(owner, &hold.actor) && hold.from <= finding.at_ms);
    next.zip(others.next_back()).is_some_and(|(next, other)| other.until <= next.from)
}

#[test]
fn the_observer_errs_only_where_a_server_cannot_see() {
    let (mut counts, mut unexplained) = (BTreeMap::new(), Vec::new());
    for (number, program) in CORRECT.iter().enumerate() {
        let scenario = parse(&format!(
            "{program}\n[chaos]\nfaults = ['kill', 'failover', 'partition', 'lag', 'unlink', 'migrate', 'skew', 'cut', 'drop-reply', 'pause', 'restart', 'hang', 'crash']"
        ));
        for seed in 0..breadth(250) {
            let run = run(&scenario, seed, Sight::ServerOnly);
            let (seen, true_ones) = (run.world.findings(), &run.findings);
            let overlaps = |findings: &[Finding]| {
                findings
                    .iter()
                    .filter(|f| f.kind == FindingKind::TwoHolders)
                    .cloned()
                    .collect::<Vec<_>>()
            };
            let (seen, true_ones) = (overlaps(&seen), overlaps(true_ones));
            let pair = |finding: &Finding| {
                [0, 1].map(|at| finding.owners[at].split(':').next().unwrap().to_owned())
            };
            let is_in = |finding: &Finding, others: &[Finding]| {
                others.iter().any(|other| {
                    other.locks == finding.locks
                        && is_about(other, pair(finding).each_ref().map(|name| &**name))
                })
            };
            let mut note = |verdict: &str, excuse: Option<&str>, finding: &Finding| match excuse {
                Some(excuse) => *counts.entry(format!("{verdict}{excuse}")).or_insert(0) += 1,
                None => unexplained
                    .push(format!("program {number}, seed {seed}: {verdict}{}", finding.message)),
            };
            for overlap in &true_ones {
                let hold = |actor: &String| {
                    run.holds.iter().rfind(|hold| {
                        hold.actor == *actor
                            && hold.from <= overlap.at_ms + 5000
                            && hold.until >= overlap.at_ms
                    })
                };
                match (is_in(overlap, &seen), pair(overlap).each_ref().map(hold)) {
                    (true, _) => note("agreed", Some(""), overlap),
                    (false, [a, b]) => note(
                        "missed: ",
                        a.zip(b).and_then(|(a, b)| excuse_for_miss([a, b])),
                        overlap,
                    ),
                }
            }
            for alarm in seen
                .iter()
                .filter(|alarm| !is_in(alarm, &true_ones) && !really_overlap(alarm, &run))
            {
                note("false alarm: ", excuse_for_alarm(alarm, &run), alarm);
            }
        }
    }
    println!("{counts:#?}");
    assert!(counts["agreed"] > 20);
    assert!(unexplained.is_empty(), "{} of them:\n{}", unexplained.len(), unexplained.join("\n"));
}

/// The runner reports only a hold's first rival.
fn really_overlap(alarm: &Finding, run: &Run) -> bool {
    let holds =
        |at: usize| run.holds.iter().filter(move |hold| is_by(&alarm.owners[at], &hold.actor));
    holds(0).any(|a| holds(1).any(|b| a.conflicts_with(b) && a.from < b.until && b.from < a.until))
}
