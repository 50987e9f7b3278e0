use locksim_resp::{MAX_BULK_BYTES, ProtocolError, RequestReader};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use redis_protocol::resp2::encode::encode;
use redis_protocol::resp2::types::{OwnedFrame, Resp2Frame};

type Request = Vec<Vec<u8>>;
/// The requests before the first error, and that error.
type Outcome = (Vec<Request>, Option<ProtocolError>);

fn read<'a>(pieces: impl IntoIterator<Item = &'a [u8]>, authenticated: bool) -> Outcome {
    let (mut reader, mut requests) = (RequestReader::default(), Vec::new());
    for piece in pieces {
        reader.feed(piece);
        while let Some(next) = reader.next_request(authenticated).transpose() {
            match next {
                Ok(argv) => requests.push(argv.iter().map(<[u8]>::to_vec).collect()),
                Err(error) => return (requests, Some(error)),
            }
        }
    }
    (requests, None)
}

fn error_in(text: &str, authenticated: bool) -> Option<ProtocolError> {
    read([text.as_bytes()], authenticated).1
}

fn split<'a>(bytes: &'a [u8], cuts: &[Index]) -> Vec<&'a [u8]> {
    let mut ends: Vec<_> = cuts.iter().map(|cut| cut.index(bytes.len() + 1)).collect();
    ends.extend([0, bytes.len()]);
    ends.sort_unstable();
    ends.windows(2).map(|pair| &bytes[pair[0]..pair[1]]).collect()
}

fn as_array(request: &Request) -> Vec<u8> {
    let frame = OwnedFrame::Array(request.iter().cloned().map(OwnedFrame::BulkString).collect());
    let mut bytes = vec![0; frame.encode_len(false)];
    encode(&mut bytes, &frame, false).unwrap();
    bytes
}

fn as_inline(request: &Request) -> Vec<u8> {
    let quoted: String =
        request.iter().map(|word| format!("\"{}\" ", word.escape_ascii())).collect();
    (quoted + "\r\n").into()
}

fn requests() -> impl Strategy<Value = Vec<(Request, bool)>> {
    let byte = prop_oneof![any::<u8>(), select(&b"\r\n*$\"\\ "[..])];
    vec((vec(vec(byte, 0..12), 1..6), any::<bool>()), 1..6)
}

/// Scraps of the protocol, which get further into the reader than random bytes do.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    let scraps = ["*1\r\n", "*2\r\n", "*11", "$1\r\na\r\n", "$0\r\n", "\r\n", "\\x4", "-1"];
    let scrap = prop_oneof![
        select(scraps.to_vec()).prop_map(Vec::from),
        vec(select(&b"*$\r\n\"' \\0a\0\xff"[..]), 1),
    ];
    vec(scrap, 0..16).prop_map(|scraps| scraps.concat())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn requests_survive_any_split(sent in requests(), cuts in vec(any::<Index>(), 0..8)) {
        let spell = |(request, inline): &(Request, bool)| {
            if *inline { as_inline(request) } else { as_array(request) }
        };
        let bytes: Vec<u8> = sent.iter().flat_map(spell).collect();
        let expected = (sent.into_iter().map(|(request, _)| request).collect(), None);
        prop_assert_eq!(&read(split(&bytes, &cuts), true), &expected);
        prop_assert_eq!(&read(bytes.chunks(1), true), &expected);
    }

    #[test]
    fn part_of_a_request_is_neither_a_request_nor_an_error(sent in requests(), cut: Index) {
        for bytes in [as_array(&sent[0].0), as_inline(&sent[0].0)] {
            prop_assert_eq!(read([&bytes[..cut.index(bytes.len())]], true), (Vec::new(), None));
        }
    }

    #[test]
    fn noise_reads_alike_however_it_arrives(bytes in noise(), authenticated: bool) {
        let whole = read([&bytes[..]], authenticated);
        prop_assert!(whole.0.iter().all(|request| !request.is_empty()));
        prop_assert_eq!(read(bytes.chunks(1), authenticated), whole);
    }
}

#[test]
fn each_malformation_has_its_error() {
    for (text, error) in [
        ("GET \"k\r\n", ProtocolError::UnbalancedQuotes),
        ("GET 'k'x\r\n", ProtocolError::UnbalancedQuotes),
        ("*one\r\n", ProtocolError::BadWordCount),
        ("*1\r\n*1\r\n", ProtocolError::NotABulk(b'*')),
        ("*1\r\n$-1\r\n", ProtocolError::BadBulkLength),
    ] {
        assert_eq!(error_in(text, true), Some(error), "{text:?}");
    }
}

#[test]
fn a_declared_size_is_refused_just_past_its_limit() {
    for (lead, limit, authenticated, error) in [
        ("*", i32::MAX as usize, true, ProtocolError::BadWordCount),
        ("*", 10, false, ProtocolError::TooManyWordsBeforeAuth),
        ("*1\r\n$", MAX_BULK_BYTES, true, ProtocolError::BadBulkLength),
        ("*1\r\n$", 16 * 1024, false, ProtocolError::BulkTooLongBeforeAuth),
    ] {
        assert_eq!(error_in(&format!("{lead}{limit}\r\n"), authenticated), None);
        assert_eq!(error_in(&format!("{lead}{}\r\n", limit + 1), authenticated), Some(error));
    }
}

#[test]
fn an_endless_line_is_refused_just_past_64_kib() {
    for (lead, error) in [
        ("x", ProtocolError::InlineTooLong),
        ("*", ProtocolError::WordCountTooLong),
        ("*1\r\n$", ProtocolError::BulkLengthTooLong),
    ] {
        let longest = format!("{lead}{}", "1".repeat(64 * 1024 - 1));
        assert_eq!(error_in(&longest, true), None);
        assert_eq!(error_in(&(longest + "1"), true), Some(error));
    }
}

#[test]
fn a_long_request_arrives_whole_in_small_pieces() {
    let mut request = vec![b"word".to_vec(); 100_000];
    request.push(vec![b'\r'; 1 << 20]);
    let bytes = as_array(&request);
    assert!(read(bytes.chunks(61), true) == (vec![request], None));
}

#[test]
fn the_backlog_is_what_no_request_has_taken() {
    let mut reader = RequestReader::default();
    reader.feed(b"PING\r\nGET k\r\n");
    assert!(reader.next_request(true).unwrap().is_some());
    assert_eq!(reader.backlog(), b"GET k\r\n".len());
    assert!(reader.next_request(true).unwrap().is_some());
    assert_eq!(reader.backlog(), 0);
    // The words of an unfinished request count, or it could grow without bound.
    reader.feed(format!("*2\r\n$1000\r\n{}\r\n", "x".repeat(1000)).as_bytes());
    assert_eq!(reader.next_request(true), Ok(None));
    assert!(reader.backlog() >= 1000);
}
