use locksim_resp::number::format_double;
use locksim_resp::{Error, Protocol, Reply};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use redis_protocol::resp2::types::OwnedFrame as Resp2;
use redis_protocol::resp3::types::{OwnedFrame as Resp3, VerbatimStringFormat};
use redis_protocol::{resp2, resp3};

fn encoded(reply: &Reply, protocol: Protocol) -> Vec<u8> {
    let mut bytes = Vec::new();
    reply.encode(protocol, &mut bytes);
    bytes
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

fn replies() -> impl Strategy<Value = Reply> {
    let bytes = || vec(any::<u8>(), 0..8);
    let scalar = prop_oneof![
        "[ -~]{0,8}".prop_map(|line| Reply::Status(line.into_bytes().into())),
        "[ -~]{0,8}".prop_map(|line| Reply::Error(line.into())),
        any::<i64>().prop_map(Reply::Int),
        bytes().prop_map(Reply::Bulk),
        bytes().prop_map(Reply::text),
        Just(Reply::Null),
        Just(Reply::NullArray),
        any::<f64>().prop_map(Reply::Double),
        any::<i32>().prop_map(|whole| Reply::Decimal(format!("{whole}.5"))),
        any::<bool>().prop_map(Reply::Bool),
        "-?[1-9][0-9]{0,30}".prop_map(|digits| Reply::BigNumber(digits.into())),
    ];
    scalar.prop_recursive(3, 24, 4, move |inner| {
        let keyed = |(key, value)| (Reply::Bulk(key), value);
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Reply::Array),
            vec(inner.clone(), 0..4).prop_map(Reply::Push),
            vec((inner.clone(), inner.clone()), 0..3).prop_map(Reply::Pairs),
            btree_set(bytes(), 0..4)
                .prop_map(|members| Reply::Set(members.into_iter().map(Reply::Bulk).collect())),
            btree_map(bytes(), inner.clone(), 0..4)
                .prop_map(move |map| Reply::Keyed(map.into_iter().map(keyed).collect())),
            btree_map(bytes(), inner, 0..4)
                .prop_map(move |map| Reply::Map(map.into_iter().map(keyed).collect())),
        ]
    })
}

fn as_resp2(reply: &Reply) -> Resp2 {
    match reply {
        Reply::Status(line) => Resp2::SimpleString(line.to_vec()),
        Reply::Error(error) => Resp2::Error(text(error.as_bytes())),
        Reply::Int(value) => Resp2::Integer(*value),
        Reply::Bool(value) => Resp2::Integer((*value).into()),
        Reply::Double(value) => Resp2::BulkString(format_double(*value).into()),
        Reply::Decimal(text) => Resp2::BulkString(text.clone().into()),
        Reply::Keyed(pairs) => {
            let pair = |(a, b): &(Reply, Reply)| Resp2::Array([a, b].map(as_resp2).into());
            Resp2::Array(pairs.iter().map(pair).collect())
        }
        Reply::Bulk(bytes) | Reply::BigNumber(bytes) | Reply::Verbatim { text: bytes, .. } => {
            Resp2::BulkString(bytes.clone())
        }
        Reply::Null | Reply::NullArray => Resp2::Null,
        Reply::Array(items) | Reply::Set(items) | Reply::Push(items) => {
            Resp2::Array(items.iter().map(as_resp2).collect())
        }
        Reply::Map(pairs) | Reply::Pairs(pairs) => {
            Resp2::Array(pairs.iter().flat_map(|(a, b)| [a, b].map(as_resp2)).collect())
        }
        Reply::Frames(_) => unreachable!("it is not one frame"),
    }
}

fn as_resp3(reply: &Reply) -> Resp3 {
    let attributes = None;
    let array = |data| Resp3::Array { data, attributes: None };
    match reply {
        Reply::Status(line) => Resp3::SimpleString { data: line.to_vec(), attributes },
        Reply::Error(error) => Resp3::SimpleError { data: text(error.as_bytes()), attributes },
        &Reply::Int(data) => Resp3::Number { data, attributes },
        &Reply::Bool(data) => Resp3::Boolean { data, attributes },
        &Reply::Double(data) => Resp3::Double { data, attributes },
        Reply::Decimal(text) => Resp3::Double { data: text.parse().unwrap(), attributes },
        Reply::Bulk(bytes) => Resp3::BlobString { data: bytes.clone(), attributes },
        Reply::BigNumber(digits) => Resp3::BigNumber { data: digits.clone(), attributes },
        Reply::Verbatim { text, .. } => {
            let format = VerbatimStringFormat::Text;
            Resp3::VerbatimString { data: text.clone(), format, attributes }
        }
        Reply::Null | Reply::NullArray => Resp3::Null,
        Reply::Array(items) => array(items.iter().map(as_resp3).collect()),
        Reply::Set(items) => Resp3::Set { data: items.iter().map(as_resp3).collect(), attributes },
        Reply::Push(items) => {
            Resp3::Push { data: items.iter().map(as_resp3).collect(), attributes }
        }
        Reply::Map(pairs) | Reply::Keyed(pairs) => {
            let data = pairs.iter().map(|(key, value)| (as_resp3(key), as_resp3(value))).collect();
            Resp3::Map { data, attributes }
        }
        Reply::Pairs(pairs) => {
            array(pairs.iter().map(|(a, b)| array([a, b].map(as_resp3).into())).collect())
        }
        Reply::Frames(_) => unreachable!("it is not one frame"),
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_resp2_client_reads_the_lowered_reply(reply in replies()) {
        let bytes = encoded(&reply, Protocol::Resp2);
        let decoded = resp2::decode::decode(&bytes).unwrap();
        prop_assert_eq!(decoded, Some((as_resp2(&reply), bytes.len())));
    }

    #[test]
    fn a_resp3_client_reads_the_reply_itself(reply in replies()) {
        let bytes = encoded(&reply, Protocol::Resp3);
        let decoded = resp3::decode::complete::decode(&bytes).unwrap();
        prop_assert_eq!(decoded, Some((as_resp3(&reply), bytes.len())));
    }

    #[test]
    fn no_text_breaks_out_of_a_line(line in "[\r\n+a]{0,8}") {
        for reply in [Reply::Status(line.clone().into_bytes().into()), Reply::Error(line.into())] {
            let bytes = encoded(&reply, Protocol::Resp2);
            let body = bytes.strip_suffix(b"\r\n").unwrap();
            prop_assert!(!body.contains(&b'\r') && !body.contains(&b'\n'));
        }
    }
}

/// The oracle reads both as one null.
#[test]
fn resp2_keeps_its_two_nulls_apart() {
    let frames = Reply::Frames(vec![Reply::Null, Reply::NullArray]);
    assert_eq!(encoded(&frames, Protocol::Resp2), b"$-1\r\n*-1\r\n");
    assert_eq!(encoded(&frames, Protocol::Resp3), b"_\r\n_\r\n");
}

#[test]
fn a_quoted_word_ends_at_a_nul() {
    assert_eq!(Error::quoting("ERR '", b"a\xff\0b", "'").as_bytes(), b"ERR 'a\xff'");
}
