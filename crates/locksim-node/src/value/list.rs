use std::collections::VecDeque;
use std::ops::{Deref, Range};

use serde::{Deserialize, Serialize, Serializer};

type Elements = VecDeque<Box<[u8]>>;

/// It reads as a deque, and changes only through methods that keep count of its bytes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Elements")]
pub(crate) struct List {
    elements: Elements,
    bytes: usize,
}

impl List {
    pub fn size(&self) -> usize {
        const ELEMENT_OVERHEAD: usize = 32;
        self.bytes + self.len() * ELEMENT_OVERHEAD
    }

    pub fn insert(&mut self, at: usize, element: &[u8]) {
        self.bytes += element.len();
        match at {
            0 => self.elements.push_front(element.into()),
            _ if at == self.len() => self.elements.push_back(element.into()),
            _ => self.elements.insert(at, element.into()),
        }
    }

    pub fn replace(&mut self, at: usize, element: &[u8]) {
        self.bytes = self.bytes + element.len() - self[at].len();
        self.elements[at] = element.into();
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        self.elements.swap(a, b);
    }

    pub fn pop_front(&mut self) -> Option<Box<[u8]>> {
        self.elements.pop_front().inspect(|element| self.bytes -= element.len())
    }

    pub fn pop_back(&mut self) -> Option<Box<[u8]>> {
        self.elements.pop_back().inspect(|element| self.bytes -= element.len())
    }

    pub fn remove(&mut self, positions: Range<usize>) {
        self.bytes -= self.elements.drain(positions).map(|element| element.len()).sum::<usize>();
    }
}

impl Deref for List {
    type Target = Elements;

    fn deref(&self) -> &Elements {
        &self.elements
    }
}

impl From<Elements> for List {
    fn from(elements: Elements) -> Self {
        Self { bytes: elements.iter().map(|element| element.len()).sum(), elements }
    }
}

impl FromIterator<Box<[u8]>> for List {
    fn from_iter<I: IntoIterator<Item = Box<[u8]>>>(elements: I) -> Self {
        Elements::from_iter(elements).into()
    }
}

impl Serialize for List {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.elements.serialize(serializer)
    }
}
