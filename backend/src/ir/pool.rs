//! Many short lists in one vector, so that a node is small, and is copied and dropped as plain bytes.

use std::ops::{Index, IndexMut};

use super::Id;

/// Names one list of a [`Pool`]. The default is the empty list.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: u32,
    len: u32,
}

impl Span {
    pub fn new(start: usize, len: usize) -> Span {
        Span { start: start as u32, len: len as u32 }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub fn end(self) -> usize {
        self.start as usize + self.len()
    }

    /// The list without its first items.
    pub fn skip(self, count: usize) -> Span {
        Span::new(self.start as usize + count, self.len() - count)
    }
}

/// Nothing is ever freed: a list that is replaced or outgrows its place stays behind.
#[derive(Clone)]
pub struct Pool<T>(Vec<T>);

impl<T> Index<Span> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, span: Span) -> &[T] {
        &self.0[span.start as usize..span.end()]
    }
}

impl<T> IndexMut<Span> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, span: Span) -> &mut [T] {
        &mut self.0[span.start as usize..span.end()]
    }
}

impl<T: Copy> Pool<T> {
    /// A pool that starts with these items, each at its index.
    pub fn new(items: impl Iterator<Item = T>, room: usize) -> Pool<T> {
        let mut all = Vec::with_capacity(items.size_hint().0 + room);
        all.extend(items);
        Pool(all)
    }

    #[inline]
    pub fn add(&mut self, items: &[T]) -> Span {
        let mut span = self.open();
        items.iter().for_each(|&item| self.append(&mut span, item));
        span
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, item: T) {
        self.0[index] = item;
    }

    /// All items from an index on.
    pub fn rest(&self, start: usize) -> &[T] {
        &self.0[start..]
    }

    /// An empty list that [`Pool::append`] can lengthen until another is made.
    pub fn open(&self) -> Span {
        Span::new(self.0.len(), 0)
    }

    #[inline]
    pub fn append(&mut self, span: &mut Span, item: T) {
        debug_assert_eq!(span.end(), self.0.len());
        self.0.push(item);
        span.len += 1;
    }
}

/// Fills the room after a list that has grown.
const VACANT: Id = Id::MAX;

/// Each list of ids has one owner, and the pool's first item is none.
impl Pool<Id> {
    /// An item, or none past the last.
    #[inline]
    pub fn get(&self, span: Span, index: usize) -> Id {
        // Without a branch: how many operands the next instruction has is hard to predict.
        self.0[std::hint::select_unpredictable(index < span.len(), (span.start as usize).wrapping_add(index), 0)]
    }

    /// Returns the longer list.
    #[inline]
    pub fn push(&mut self, mut span: Span, item: Id) -> Span {
        match self.0.get_mut(span.end()) {
            Some(slot) if *slot == VACANT && !span.is_empty() => *slot = item,
            _ => {
                let start = self.0.len();
                if !span.is_empty() {
                    self.0.extend_from_within(span.start as usize..span.end());
                }
                self.0.extend([item, VACANT]);
                self.0.resize(self.0.len() + span.len(), VACANT);
                span.start = start as u32;
            }
        }
        span.len += 1;
        span
    }
}
