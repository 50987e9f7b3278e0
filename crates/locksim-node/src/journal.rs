//! Commands with their replies, packed. Every request leaves some, so they own no memory of their
//! own, and any number are copied or dropped at once.

use std::fmt;
use std::ops::Range;

use locksim_resp::{Packed, Reply};

use crate::table::Flags;
use crate::{Brief, Command, Shard};

/// A lock script makes no more calls than this, with no more bytes.
const SCRIPT_SIZE: Place = Place { calls: 8, bytes: 960 };
/// Enough for most replies that are kept.
const REPLY_BYTES: usize = 32;

/// One command that a node ran.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call<'a> {
    pub command: &'static Command,
    pub argv: Packed<'a>,
    pub shard: Shard,
    reply: &'a [u8],
    /// Whether replicas must run it too.
    pub replicated: bool,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn reply(&self) -> Brief<'a> {
        Brief::read(self.reply)
    }
}

/// What is known of a command when it ends.
#[derive(Clone, Copy)]
pub(crate) struct Outcome<'a> {
    pub command: &'static Command,
    pub shard: Shard,
    pub reply: Option<&'a Reply>,
    pub replicated: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Record {
    command: &'static Command,
    argv_bytes: usize,
    reply_bytes: u16,
    shard: Shard,
    replicated: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Journal {
    records: Vec<Record>,
    /// Each call's words, and then its reply.
    bytes: Vec<u8>,
}

/// A point between two calls of a journal.
#[derive(Clone, Copy, Default)]
pub struct Place {
    calls: usize,
    bytes: usize,
}

impl Journal {
    /// Records a call that others will follow.
    #[inline]
    pub(crate) fn push_nested(&mut self, words: &[&[u8]], outcome: Outcome) {
        if self.records.capacity() == 0 {
            self.records = Vec::with_capacity(SCRIPT_SIZE.calls);
            self.bytes = Vec::with_capacity(SCRIPT_SIZE.bytes);
        }
        self.push(outcome, |out| words.iter().for_each(|word| Packed::write(word, out)));
    }

    #[inline]
    pub(crate) fn push_request(&mut self, argv: Packed, outcome: Outcome) {
        if self.records.capacity() == 0 {
            self.records = Vec::with_capacity(1);
            self.bytes = Vec::with_capacity(argv.0.len() + REPLY_BYTES);
        }
        self.push(outcome, |out| out.extend_from_slice(argv.0));
    }

    #[inline(always)]
    fn push(&mut self, outcome: Outcome, write_argv: impl FnOnce(&mut Vec<u8>)) {
        let (Outcome { command, shard, reply, replicated }, start) = (outcome, self.bytes.len());
        if command.flags.contains(Flags::SECRET) {
            Packed::write(command.name.as_bytes(), &mut self.bytes);
        } else {
            write_argv(&mut self.bytes);
        }
        let argv_bytes = self.bytes.len() - start;
        reply.inspect(|reply| Brief::write(reply, &mut self.bytes));
        let reply_bytes = (self.bytes.len() - start - argv_bytes) as u16;
        self.records.push(Record { command, argv_bytes, reply_bytes, shard, replicated });
    }

    /// Keeps the calls after `start` from the replicas.
    pub(crate) fn withhold(&mut self, start: Place) {
        self.records[start.calls..].iter_mut().for_each(|record| record.replicated = false);
    }

    #[inline]
    pub fn calls(&self) -> Calls<'_> {
        Calls { records: self.records.iter(), bytes: &self.bytes }
    }

    /// The bytes of the words that replicas must run.
    pub fn replicated_size(&self) -> usize {
        self.records.iter().filter(|it| it.replicated).map(|it| it.argv_bytes).sum()
    }

    /// Every word and reply, in a form that is the same on any machine.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The memory that its calls take.
    pub fn size(&self) -> usize {
        size_of_val(&*self.records) + self.bytes.len()
    }

    pub fn end(&self) -> Place {
        Place { calls: self.records.len(), bytes: self.bytes.len() }
    }

    #[inline]
    pub fn append(&mut self, other: &Self) {
        self.records.extend_from_slice(&other.records);
        self.bytes.extend_from_slice(&other.bytes);
    }

    pub fn excerpt(&self, Range { start, end }: Range<Place>) -> Self {
        let records = self.records[start.calls..end.calls].to_vec();
        Self { records, bytes: self.bytes[start.bytes..end.bytes].to_vec() }
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.bytes.clear();
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.calls()).finish()
    }
}

#[derive(Clone, Default)]
pub struct Calls<'a> {
    records: std::slice::Iter<'a, Record>,
    bytes: &'a [u8],
}

impl Record {
    fn size(&self) -> usize {
        self.argv_bytes + usize::from(self.reply_bytes)
    }

    #[inline]
    fn read<'a>(&self, bytes: &'a [u8]) -> Call<'a> {
        let Self { command, shard, replicated, .. } = *self;
        let (argv, reply) = bytes.split_at(self.argv_bytes);
        Call { command, argv: Packed(argv), shard, reply, replicated }
    }
}

impl<'a> Iterator for Calls<'a> {
    type Item = Call<'a>;

    #[inline]
    fn next(&mut self) -> Option<Call<'a>> {
        let record = self.records.next()?;
        Some(record.read(self.bytes.split_off(..record.size())?))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.records.size_hint()
    }
}

impl<'a> DoubleEndedIterator for Calls<'a> {
    #[inline]
    fn next_back(&mut self) -> Option<Call<'a>> {
        let record = self.records.next_back()?;
        Some(record.read(self.bytes.split_off(self.bytes.len() - record.size()..)?))
    }
}

impl ExactSizeIterator for Calls<'_> {}
