//! What `FUNCTION DUMP` gives. The format is Redis's, so libraries move between it and locksim.

use crc::{CRC_64_REDIS, Crc};

use crate::commands::prelude::*;

static CHECKSUM: Crc<u64> = Crc::<u64>::new(&CRC_64_REDIS);
const RDB_VERSION: u16 = 14;
const LIBRARY: u8 = 0xF5;
/// The top two bits of a length's first byte, when its other 14 bits are the length.
const SHORT_LENGTH: u8 = 0x40;
/// The byte before a length of 32 bits.
const LONG_LENGTH: u8 = 0x80;
const COMPRESSED: u8 = 0xC3;
/// What all the sources of one payload may expand to.
const MAX_BYTES: usize = 512 << 20;

const DAMAGED: Error = Error::new("ERR DUMP payload version or checksum are wrong");
const MALFORMED: Error = Error::new("ERR failed loading the given functions payload");

pub(super) fn write<'a>(sources: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut payload = Vec::new();
    for source in sources {
        payload.push(LIBRARY);
        match (source.len() as u32).to_be_bytes() {
            [0, 0, 0, low @ ..SHORT_LENGTH] => payload.push(low),
            [0, 0, high @ ..SHORT_LENGTH, low] => payload.extend([SHORT_LENGTH | high, low]),
            length => payload.extend([LONG_LENGTH].into_iter().chain(length)),
        }
        payload.extend(source);
    }
    payload.extend(RDB_VERSION.to_le_bytes());
    payload.extend(CHECKSUM.checksum(&payload).to_le_bytes());
    payload
}

pub(super) fn read(payload: &[u8]) -> Result<Vec<Vec<u8>>> {
    let (summed, checksum) = payload.split_last_chunk().ok_or(DAMAGED)?;
    let (mut body, version) = summed.split_last_chunk().ok_or(DAMAGED)?;
    if u16::from_le_bytes(*version) > RDB_VERSION
        || u64::from_le_bytes(*checksum) != CHECKSUM.checksum(summed)
    {
        return Err(DAMAGED);
    }
    let (mut sources, mut room) = (Vec::new(), MAX_BYTES);
    while let Some(&kind) = body.split_off_first() {
        if kind != LIBRARY {
            return Err(Error::new("ERR given type is not a function"));
        }
        let source = read_text(&mut body, room).ok_or(MALFORMED)?;
        room = room.saturating_sub(source.len());
        sources.push(source);
    }
    Ok(sources)
}

fn read_text(input: &mut &[u8], room: usize) -> Option<Vec<u8>> {
    if input.first() != Some(&COMPRESSED) {
        let length = read_length(input)?;
        return input.split_off(..length).map(<[u8]>::to_vec);
    }
    input.split_off_first();
    let (packed, length) = (read_length(input)?, read_length(input)?);
    decompress(input.split_off(..packed).filter(|_| length <= room)?, length)
}

fn read_length(input: &mut &[u8]) -> Option<usize> {
    let (high_bits, more_bytes) = match *input.split_off_first()? {
        first @ ..SHORT_LENGTH => (first, 0),
        first @ SHORT_LENGTH..LONG_LENGTH => (first - SHORT_LENGTH, 1),
        LONG_LENGTH => (0, 4),
        _ => return None,
    };
    let append = |length: usize, &byte: &u8| length << 8 | usize::from(byte);
    Some(input.split_off(..more_bytes)?.iter().fold(high_bits.into(), append))
}

/// LZF: runs of literal bytes, and references to earlier output.
fn decompress(mut packed: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    while let Some(&control) = packed.split_off_first().filter(|_| text.len() <= length) {
        let (mut run, low_bits) = (usize::from(control >> 5), usize::from(control & 0x1F));
        if run == 0 {
            text.extend(packed.split_off(..=low_bits)?);
            continue;
        }
        if run == 7 {
            run += usize::from(*packed.split_off_first()?);
        }
        let distance = (low_bits << 8 | usize::from(*packed.split_off_first()?)) + 1;
        let start = text.len().checked_sub(distance)?;
        // Byte by byte, since a reference may reach into its own output.
        (start..start + run + 2).for_each(|at| text.push(text[at]));
    }
    (text.len() == length).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_of_every_length_class_come_back() {
        let sources = [0, 63, 64, 16_383, 16_384, 70_000].map(|length| vec![b'a'; length]);
        assert_eq!(read(&write(sources.iter().map(Vec::as_slice))), Ok(sources.to_vec()));
    }

    #[test]
    fn compressed_text_must_have_the_length_that_it_claims() {
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!(decompress(b"\x00a\x20\x00", 4), Some(b"aaaa".to_vec()));
        for _ in 0..20_000 {
            let packed: Vec<u8> = (0..random.u8(..8)).map(|_| random.u8(..) & 0xE3).collect();
            let length = random.usize(..8);
            assert!(decompress(&packed, length).is_none_or(|text| text.len() == length));
        }
    }
}
