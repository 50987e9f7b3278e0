use locksim_resp::number::{format_double, parse_int};
use proptest::num::f64 as floats;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_integer_has_one_spelling(text in "[-+ ]?(0|[0-9]{1,20}|922337203685477580[6-9])[ .x]?") {
        let canonical = text.parse::<i64>().ok().filter(|value| value.to_string() == text);
        prop_assert_eq!(parse_int(text.as_bytes()), canonical);
    }

    #[test]
    fn a_double_reads_back_as_itself(
        value in prop_oneof![floats::ANY, -1e9..1e9, -1e-3..1e-3, -1e25..1e25]
    ) {
        let read: f64 = format_double(value).parse().unwrap();
        prop_assert!(read.to_bits() == value.to_bits() || (read.is_nan() && value.is_nan()));
    }
}

#[test]
fn the_extreme_integers_are_read() {
    assert_eq!(parse_int(b"9223372036854775807"), Some(i64::MAX));
    assert_eq!(parse_int(b"-9223372036854775808"), Some(i64::MIN));
    for text in ["9223372036854775808", "-9223372036854775809", "-0", "-", ""] {
        assert_eq!(parse_int(text.as_bytes()), None, "{text}");
    }
}
