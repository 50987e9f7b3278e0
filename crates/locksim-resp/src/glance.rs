//! A quick look at requests that have not been read, for guesses that may be wrong.

/// The word after the command's name, which is usually a key, in each request. It stops at the
/// first that has none, is incomplete or is not an array.
pub fn first_arguments(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let mut argument = None;
        for position in 0..take_number(&mut bytes, b'*')? {
            let length = take_number(&mut bytes, b'$')?;
            let word = bytes.split_off(..length.checked_add(2)?)?;
            argument = if position == 1 { Some(&word[..length]) } else { argument };
        }
        argument
    })
}

#[inline]
fn take_number(bytes: &mut &[u8], marker: u8) -> Option<usize> {
    let (mut rest, mut number) = (bytes.strip_prefix(&[marker])?, 0_usize);
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        (number, rest) = (number.checked_mul(10)?.checked_add(usize::from(digit - b'0'))?, tail);
    }
    *bytes = rest.get(2..)?;
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_requests_give_their_first_arguments_wherever_the_bytes_end() {
        let bytes = b"*2\r\n$3\r\nGET\r\n$1\r\na\r\n*3\r\n$3\r\nSET\r\n$2\r\n\r\n\r\n$0\r\n\r\n";
        for end in 0..=bytes.len() {
            let whole = usize::from(end >= 20) + usize::from(end == bytes.len());
            assert!(
                first_arguments(&bytes[..end]).eq([&b"a"[..], b"\r\n"].into_iter().take(whole))
            );
        }
        assert_eq!(first_arguments(b"*1\r\n$18446744073709551615\r\n").count(), 0);
    }
}
