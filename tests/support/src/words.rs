//! Commands as one line of text.

/// Splits a line at spaces. A word that starts with `"` runs to the next `"` and knows the escapes
/// `\n`, `\r`, `\t`, `\xff`, `\"` and `\\`; one that starts with `'` runs to the next `'` as it is.
pub fn split_words(line: &str) -> Result<Vec<Vec<u8>>, String> {
    let mut input = line.bytes();
    let mut words = Vec::new();
    while let Some(first) = input.find(|byte| !byte.is_ascii_whitespace()) {
        words.push(match first {
            b'"' | b'\'' => read_quoted(&mut input, first)
                .ok_or_else(|| format!("unclosed quote or bad escape in: {line}"))?,
            _ => {
                let rest = input.by_ref().take_while(|byte| !byte.is_ascii_whitespace());
                std::iter::once(first).chain(rest).collect()
            }
        });
    }
    Ok(words)
}

fn read_quoted(input: &mut impl Iterator<Item = u8>, mark: u8) -> Option<Vec<u8>> {
    let mut word = Vec::new();
    loop {
        match input.next()? {
            byte if byte == mark => return Some(word),
            b'\\' if mark == b'"' => word.push(read_escape(input)?),
            byte => word.push(byte),
        }
    }
}

fn read_escape(input: &mut impl Iterator<Item = u8>) -> Option<u8> {
    match input.next()? {
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'x' => u8::from_str_radix(str::from_utf8(&[input.next()?, input.next()?]).ok()?, 16).ok(),
        byte @ (b'"' | b'\\') => Some(byte),
        _ => None,
    }
}

/// The bytes in double quotes, as [`split_words`] reads them.
pub fn quote(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii().to_string().replace("\\'", "'"))
}

/// The inverse of [`split_words`], quoting only where it must.
pub fn join_words(words: &[impl AsRef<[u8]>]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"'".contains(byte);
    let spell = |word: &[u8]| match word {
        [_, ..] if word.iter().all(is_plain) => String::from_utf8_lossy(word).into_owned(),
        _ => quote(word),
    };
    words.iter().map(|word| spell(word.as_ref())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_escape() {
        let words = split_words(r#" SET  "a \xff\n" 'b "\n' """#).unwrap();
        assert_eq!(words, [&b"SET"[..], b"a \xff\n", b"b \"\\n", b""]);
        assert!(split_words("GET \"open").is_err());
    }

    #[test]
    fn every_byte_survives_a_round_trip() {
        let words = [(0..=255).collect(), Vec::new(), b"\\'".to_vec(), b"plain".to_vec()];
        assert_eq!(split_words(&join_words(&words)).unwrap(), words);
    }
}
