//! `LCS`.

use locksim_resp::MAX_BULK_BYTES;

use super::string;
use crate::commands::data::prelude::*;

/// Bytes that both strings have, from `starts` in each.
struct Run {
    starts: [usize; 2],
    len: usize,
}

#[derive(Default)]
struct Options {
    only_length: bool,
    indexes: bool,
    with_lengths: bool,
    shortest: i64,
}

impl Options {
    fn read(mut args: Args) -> Result<Self> {
        let mut options = Self::default();
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"len" => options.only_length = true,
                b"idx" => options.indexes = true,
                b"withmatchlen" => options.with_lengths = true,
                b"minmatchlen" => options.shortest = args.int()?,
                _ => return Err(SYNTAX),
            }
        }
        if options.only_length && options.indexes {
            let advice = "ERR If you want both the length and indexes, please just use IDX.";
            return Err(Error::new(advice));
        }
        Ok(options)
    }

    fn describe(&self, &Run { starts, len }: &Run) -> Option<Reply> {
        let span = |start| Reply::Array(vec![Reply::count(start), Reply::count(start + len - 1)]);
        let parts =
            starts.map(span).into_iter().chain(self.with_lengths.then(|| Reply::count(len)));
        (len as i64 >= self.shortest).then(|| Reply::Array(parts.collect()))
    }
}

pub(super) fn longest_common(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let text = |key| {
        let wrong = |_| Error::new("ERR The specified keys must contain string values");
        string(cx, key).map(Option::unwrap_or_default).map_err(wrong)
    };
    let (a, b, options) = (text(args.word()?)?, text(args.word()?)?, Options::read(args)?);
    let runs = common_runs(a, b)?;
    let len = Reply::count(runs.iter().map(|run| run.len).sum::<usize>());
    Ok(if options.indexes {
        let matches = runs.iter().filter_map(|run| options.describe(run)).collect();
        Reply::record([("matches", Reply::Array(matches)), ("len", len)])
    } else if options.only_length {
        len
    } else {
        let parts = runs.iter().rev().flat_map(|run| &a[run.starts[0]..][..run.len]);
        Reply::Bulk(parts.copied().collect())
    })
}

/// A row for each prefix of `a` and a column for each of `b`, holding the length they share.
fn prefix_table(a: &[u8], b: &[u8]) -> Result<Vec<u32>> {
    let width = b.len() + 1;
    let cells = (a.len() + 1) * width;
    if cells * size_of::<u32>() > MAX_BULK_BYTES {
        let why = "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len";
        return Err(Error::new(why));
    }
    let mut table = vec![0; cells];
    for (i, x) in a.iter().enumerate() {
        for (j, y) in b.iter().enumerate() {
            let corner = i * width + j;
            let best = table[corner + 1].max(table[corner + width]);
            table[corner + width + 1] = if x == y { table[corner] + 1 } else { best };
        }
    }
    Ok(table)
}

/// The runs of a longest common subsequence, last first.
fn common_runs(a: &[u8], b: &[u8]) -> Result<Vec<Run>> {
    let table = prefix_table(a, b)?;
    let shared = |i: usize, j: usize| table[i * (b.len() + 1) + j];
    let (mut i, mut j, mut runs) = (a.len(), b.len(), Vec::new());
    while i > 0 && j > 0 {
        let backwards = a[..i].iter().rev().zip(b[..j].iter().rev());
        match backwards.take_while(|(x, y)| x == y).count() {
            0 if shared(i - 1, j) > shared(i, j - 1) => i -= 1,
            0 => j -= 1,
            len => {
                (i, j) = (i - len, j - len);
                runs.push(Run { starts: [i, j], len });
            }
        }
    }
    Ok(runs)
}
