/// Splits a line as Redis splits an inline command: on blanks, with `"…"` (which knows `\n`,
/// `\x41` and the like) and `'…'` quoting. `None` means that the quotes are unbalanced.
pub fn split_inline(line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut rest = line.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut words = Vec::new();
    while let Some(start) = rest.iter().position(|&byte| !is_blank(byte)) {
        rest = &rest[start..];
        let bare = rest.iter().position(|byte| b" \t\r\n\"'".contains(byte)).unwrap_or(rest.len());
        let mut word = rest[..bare].to_vec();
        rest = &rest[bare..];
        if let [quote @ (b'"' | b'\''), quoted @ ..] = rest {
            rest = read_quoted(*quote, quoted, &mut word)?;
            if rest.first().is_some_and(|&byte| !is_blank(byte)) {
                return None;
            }
        }
        words.push(word);
    }
    Some(words)
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Appends the quoted text to `word` and returns what follows the closing quote.
fn read_quoted<'a>(quote: u8, mut rest: &'a [u8], word: &mut Vec<u8>) -> Option<&'a [u8]> {
    loop {
        let (byte, length) = match rest {
            [b'\\', escape @ ..] if quote == b'"' => unescape(escape)?,
            [b'\\', b'\'', ..] => (b'\'', 2),
            [byte, after @ ..] if *byte == quote => return Some(after),
            [byte, ..] => (*byte, 1),
            [] => return None,
        };
        word.push(byte);
        rest = &rest[length..];
    }
}

/// The byte that an escape stands for, and the escape's length with its backslash.
fn unescape(escape: &[u8]) -> Option<(u8, usize)> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    if let [b'x', high, low, ..] = escape
        && let (Some(high), Some(low)) = (hex(high), hex(low))
    {
        return Some(((high * 16 + low) as u8, 4));
    }
    let byte = match escape.first()? {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'b' => 0x08,
        b'a' => 0x07,
        other => *other,
    };
    Some((byte, 2))
}
