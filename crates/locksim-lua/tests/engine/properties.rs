//! Seeded properties of the parsers that scripts feed: `struct`, `cjson`, `cmsgpack` and patterns.

use std::cell::RefCell;

use locksim_lua::Engine;
use locksim_resp::Reply;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::eval_with;

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::default();
}

fn eval(code: &str, args: &[&[u8]]) -> Reply {
    ENGINE.with_borrow_mut(|engine| eval_with(engine, code, args, 0))
}

/// An integer field, a value that fits it, and the bytes that it packs to.
fn integer_field() -> impl Strategy<Value = (String, i64, Vec<u8>)> {
    (1..=8_usize, any::<bool>(), any::<bool>(), any::<i64>()).prop_map(
        |(size, signed, big, bits)| {
            // A Lua number holds 53 bits.
            let unused = 64 - (8 * size).min(53);
            let value = if signed { bits >> unused } else { (bits as u64 >> unused) as i64 };
            let bytes = if big {
                value.to_be_bytes()[8 - size..].to_vec()
            } else {
                value.to_le_bytes()[..size].to_vec()
            };
            (
                format!("{}{}{size}", if big { '>' } else { '<' }, if signed { 'i' } else { 'I' }),
                value,
                bytes,
            )
        },
    )
}

/// JSON as `cjson` writes it. Objects have one key, so that order does not matter.
fn json() -> impl Strategy<Value = String> {
    let scalar = prop_oneof![
        "true|false",
        any::<i32>().prop_map(|number| (f64::from(number) / 4.0).to_string()),
        r#""([a-zé ]|\\[/"\\bfnrt]|\\u001[0-9a-f]){0,6}""#,
    ];
    scalar.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 1..4).prop_map(|items| format!("[{}]", items.join(","))),
            ("[a-z]{0,3}", inner).prop_map(|(key, value)| format!("{{\"{key}\":{value}}}")),
        ]
    })
}

/// Calls a function, and passes if it returns or raises a message.
fn ends_cleanly(call: &str, args: &[&[u8]]) -> bool {
    let script =
        format!("local ok, why = pcall(function() {call} end) return ok or type(why) == 'string'");
    eval(&script, args) == Reply::Int(1)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn struct_packs_integers_as_rust_does_and_reads_them_back(fields in vec(integer_field(), 0..6)) {
        let format: String = fields.iter().map(|field| field.0.as_str()).collect();
        let bytes: Vec<u8> = fields.iter().flat_map(|field| field.2.clone()).collect();
        let values: Vec<String> = fields.iter().map(|field| field.1.to_string()).collect();
        let args: Vec<&[u8]> = [&format].into_iter().chain(&values).map(String::as_bytes).collect();
        let script = "local packed = struct.pack(unpack(ARGV))
            return {packed, struct.size(ARGV[1]), struct.unpack(ARGV[1], packed)}";
        let size = bytes.len() as i64;
        let numbers = [size].into_iter().chain(fields.iter().map(|field| field.1)).chain([size + 1]);
        let expected = [Reply::Bulk(bytes)].into_iter().chain(numbers.map(Reply::Int)).collect();
        prop_assert_eq!(eval(script, &args), Reply::Array(expected));
    }

    #[test]
    fn struct_reads_back_strings_under_any_alignment(
        alignment in "(![1248]?)?[<>]",
        counted in vec(any::<u8>(), 0..40),
        terminated in vec(1..=u8::MAX, 0..40),
    ) {
        let script = "local format = ARGV[1] .. 'xLc0sd'
            local packed = struct.pack(format, #ARGV[2], ARGV[2], ARGV[3], 0.1)
            local counted, terminated, number, next = struct.unpack(format, packed)
            return {counted, terminated, number == 0.1 and next == #packed + 1}";
        let reply = eval(script, &[alignment.as_bytes(), &counted, &terminated]);
        prop_assert_eq!(reply, Reply::Array(vec![Reply::Bulk(counted), Reply::Bulk(terminated), Reply::Int(1)]));
    }

    #[test]
    fn struct_takes_any_format(
        format in "([bBhHlLTiIfdxcs<>! ]([0-9]{0,2}|2147483647|1073741824)){0,6}",
        data in vec(any::<u8>(), 0..40),
        number in any::<f64>(),
    ) {
        let args = [format.as_bytes(), &data, &number.to_le_bytes()];
        for call in ["struct.size(ARGV[1])", "struct.unpack(ARGV[1], ARGV[2])", "struct.unpack(ARGV[1], ARGV[2], n)", "struct.pack(ARGV[1], n, n, n, ARGV[2], n, n)"] {
            let call = format!("local n = struct.unpack('d', ARGV[3]) {call}");
            prop_assert!(ends_cleanly(&call, &args));
        }
    }

    #[test]
    fn json_survives_a_trip_through_messagepack(text in json()) {
        let script = "return cjson.encode(cmsgpack.unpack(cmsgpack.pack(cjson.decode(ARGV[1]))))";
        prop_assert_eq!(eval(script, &[text.as_bytes()]), Reply::bulk(text));
    }

    #[test]
    fn decoders_take_any_input(
        text in r#"([\[\]{}:," \\0-9xe.+-]|\\ud83d|\\ude00|null|nan|"a"){0,12}"#,
        bytes in vec(any::<u8>(), 0..16),
    ) {
        prop_assert!(ends_cleanly("cjson.decode(ARGV[1])", &[text.as_bytes()]));
        prop_assert!(ends_cleanly("cmsgpack.unpack(ARGV[1])", &[&bytes]));
    }

    #[test]
    fn patterns_take_any_input(subject in "[ab()]{0,8}", pattern in r"[abf12%()\[\]^$*+?.-]{0,8}") {
        for function in ["find(ARGV[2], -3)", "gsub(ARGV[2], ARGV[2])", "gmatch(ARGV[2])()"] {
            let call = format!("ARGV[1]:{function}");
            prop_assert!(ends_cleanly(&call, &[subject.as_bytes(), pattern.as_bytes()]));
        }
    }
}
