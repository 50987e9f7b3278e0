//! Sends generated command sequences to real Redis and to locksim, and compares every reply.

mod families;
mod form;
mod replication;
mod sequence;
mod session;
mod syntax;

use std::cell::RefCell;

use locksim_test_support::{Frame, join_words};
use proptest::collection::vec;
use proptest::prelude::{Strategy, TestCaseError, any};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::{Layout, Protocol, Server};
use form::Likeness;
pub use replication::compare_with_replica;
use sequence::Request;
use session::{Answer, Session};

const MAX_STEPS: usize = 16;

/// Fails with the first difference, after the shortest sequence found that shows it.
pub fn compare(layout: &Layout, protocol: Protocol, seed: u64, count: u32) -> Result<(), String> {
    let start = |server| Session::start(server, layout, protocol);
    let sessions = RefCell::new([Server::Redis, Server::Locksim].map(start));
    let focus = (0..families::ALL.len()).no_shrink();
    let cases = (focus, vec(any::<u64>().no_shrink(), 1..=MAX_STEPS));
    let rng_seed = RngSeed::Fixed(seed);
    let config = Config { cases: count, rng_seed, failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&cases, |(focus, seeds)| {
        try_sequence(&mut sessions.borrow_mut(), focus, &seeds).map_err(TestCaseError::fail)
    });
    outcome.map_err(|error| match error {
        TestError::Fail(difference, (focus, seeds)) => {
            let steps = sequence::body(focus, &seeds);
            let lines = steps.iter().map(|step| format!("> {}\n", join_words(&step.words)));
            format!("{protocol:?}, seed {seed}:\n{}{difference}", lines.collect::<String>())
        }
        TestError::Abort(why) => why.to_string(),
    })
}

fn try_sequence(sessions: &mut [Session; 2], focus: usize, seeds: &[u64]) -> Result<(), String> {
    if sessions.iter().any(|session| session.is_lost) {
        // Ends the shrinking of the sequence that lost it.
        return Ok(());
    }
    let body = sequence::body(focus, seeds).into_iter().chain([Request::exact("EXEC")]);
    let requests: Vec<_> = body.chain(sequence::inspection(focus)).collect();
    sessions.iter_mut().for_each(|session| session.send(&requests));
    // Everything is read first, so that a difference leaves the connections in step.
    let answers: Vec<_> =
        requests.iter().map(|_| sessions.each_mut().map(Session::answer)).collect();
    let mut queued = Vec::new();
    for (request, [redis, locksim]) in requests.iter().zip(&answers) {
        if redis.messages != locksim.messages || !agree(request, &mut queued, redis, locksim) {
            let (words, redis, locksim) =
                (join_words(&request.words), print(redis), print(locksim));
            return Err(format!("{words}\n    redis:   {redis}\n    locksim: {locksim}"));
        }
    }
    if sessions[0].is_lost { Err("neither server replied".into()) } else { Ok(()) }
}

/// `queued` follows the open transaction, whose replies each have their own likeness.
fn agree(request: &Request, queued: &mut Vec<Likeness>, redis: &Answer, locksim: &Answer) -> bool {
    match (request.words[0].as_str(), &redis.reply, &locksim.reply) {
        ("EXEC", Frame::Array(left), Frame::Array(right)) if left.len() == right.len() => {
            let mut pairs = queued.iter().zip(left.iter().zip(right));
            return queued.len() == left.len() && pairs.all(|(how, (a, b))| how.holds(a, b));
        }
        (_, Frame::Status(text), _) if text == b"QUEUED" => queued.push(request.likeness),
        ("MULTI", Frame::Status(_), _) => queued.clear(),
        _ => {}
    }
    request.likeness.holds(&redis.reply, &locksim.reply)
}

fn print(answer: &Answer) -> String {
    let frames = answer.messages.iter().chain([&answer.reply]);
    frames.map(Frame::to_string).collect::<Vec<_>>().join(" then ")
}
