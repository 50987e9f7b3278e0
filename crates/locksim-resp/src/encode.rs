use crate::number::format_double;
use crate::{Protocol, Reply};

impl Reply {
    /// Appends the bytes that a client speaking `protocol` receives.
    pub fn encode(&self, protocol: Protocol, out: &mut Vec<u8>) {
        Encoder { resp3: protocol == Protocol::Resp3, out }.reply(self);
    }
}

/// Appends a command as a client sends it.
pub fn encode_request(words: &[impl AsRef<[u8]>], out: &mut Vec<u8>) {
    out.reserve(words.iter().map(|word| word.as_ref().len() + 16).sum());
    let mut encoder = Encoder { resp3: false, out };
    encoder.number(b'*', words.len());
    words.iter().for_each(|word| encoder.bulk(word.as_ref()));
}

struct Encoder<'a> {
    resp3: bool,
    out: &'a mut Vec<u8>,
}

impl Encoder<'_> {
    fn reply(&mut self, reply: &Reply) {
        let resp3 = self.resp3;
        match reply {
            Reply::Status(text) => self.line(b'+', text),
            Reply::Error(error) => self.line(b'-', error.as_bytes()),
            Reply::Int(value) => self.number(b':', *value),
            Reply::Bulk(bytes) => self.bulk(bytes),
            Reply::Null | Reply::NullArray if resp3 => self.out.extend_from_slice(b"_\r\n"),
            Reply::Null => self.out.extend_from_slice(b"$-1\r\n"),
            Reply::NullArray => self.out.extend_from_slice(b"*-1\r\n"),
            Reply::Double(value) if resp3 => self.line(b',', format_double(*value).as_bytes()),
            Reply::Double(value) => self.bulk(format_double(*value).as_bytes()),
            Reply::Decimal(text) if resp3 => self.line(b',', text.as_bytes()),
            Reply::Decimal(text) => self.bulk(text.as_bytes()),
            Reply::Bool(value) if resp3 => self.line(b'#', if *value { b"t" } else { b"f" }),
            Reply::Bool(value) => self.number(b':', i64::from(*value)),
            Reply::BigNumber(digits) if resp3 => self.line(b'(', digits),
            Reply::BigNumber(digits) => self.bulk(digits),
            Reply::Verbatim { format, text } if resp3 => {
                self.number(b'=', format.len() + 1 + text.len());
                self.out.extend_from_slice(format);
                self.out.push(b':');
                self.terminated(text);
            }
            Reply::Verbatim { text, .. } => self.bulk(text),
            Reply::Set(items) if resp3 => self.aggregate(b'~', items),
            Reply::Push(items) if resp3 => self.aggregate(b'>', items),
            Reply::Array(items) | Reply::Set(items) | Reply::Push(items) => {
                self.aggregate(b'*', items);
            }
            Reply::Map(pairs) | Reply::Keyed(pairs) if resp3 => {
                self.pairs(b'%', pairs.len(), b"", pairs)
            }
            Reply::Pairs(pairs) if resp3 => self.pairs(b'*', pairs.len(), b"*2\r\n", pairs),
            Reply::Map(pairs) | Reply::Pairs(pairs) => {
                self.pairs(b'*', 2 * pairs.len(), b"", pairs);
            }
            Reply::Keyed(pairs) => self.pairs(b'*', pairs.len(), b"*2\r\n", pairs),
            Reply::Frames(frames) => frames.iter().for_each(|frame| self.reply(frame)),
        }
    }

    fn aggregate(&mut self, marker: u8, items: &[Reply]) {
        self.number(marker, items.len());
        items.iter().for_each(|item| self.reply(item));
    }

    fn pairs(&mut self, marker: u8, length: usize, lead: &[u8], pairs: &[(Reply, Reply)]) {
        self.number(marker, length);
        for (first, second) in pairs {
            self.out.extend_from_slice(lead);
            self.reply(first);
            self.reply(second);
        }
    }

    /// A line break inside the text would let a client's words forge a further reply.
    fn line(&mut self, marker: u8, text: &[u8]) {
        self.out.push(marker);
        self.out.extend(text.iter().map(|&b| if matches!(b, b'\r' | b'\n') { b' ' } else { b }));
        self.out.extend_from_slice(b"\r\n");
    }

    fn number(&mut self, marker: u8, value: impl itoa::Integer) {
        self.out.push(marker);
        self.terminated(itoa::Buffer::new().format(value).as_bytes());
    }

    fn bulk(&mut self, bytes: &[u8]) {
        self.number(b'$', bytes.len());
        self.terminated(bytes);
    }

    fn terminated(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
        self.out.extend_from_slice(b"\r\n");
    }
}
