use locksim_world::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WORDS: &str = "now advance step clock manual skew failover to force kill restart empty hang partition \
    lag hold unlink migrate keys cut blackhole new on before after do key client node nth times always \
    acquire message set error drop drop-reply delay-request await held within tell waits forever name \
    observe include history n1 master:k replica:{a} key:k name:x id:3 owner:o all 2 16384 1.5s -5s 90m";

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_parses_prints_as_words_that_parse_back(
        words in prop::collection::vec(prop::sample::select(WORDS.split_whitespace().collect::<Vec<_>>()), 60),
    ) {
        for line in (1..=4).flat_map(|length| words.windows(length)) {
            if let Ok(action) = line.join(" ").parse::<Action>() {
                prop_assert_eq!(action.to_string().parse(), Ok(action));
            }
        }
    }

    #[test]
    fn any_key_and_span_survive_printing(key in any::<Vec<u8>>(), span in 0..10_000_000_000_i64) {
        let effect = Effect::Act(Action::Lag(NodeRef::master_of(&key), Delay::For(span)));
        let rule = Rule { key: Some(key), nth: 3, times: None, ..Rule::new(Trigger::Message, effect) };
        let action = Action::On(Box::new(rule));
        prop_assert_eq!(action.to_string().parse(), Ok(action));
    }
}
