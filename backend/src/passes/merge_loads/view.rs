//! Reads a buffer as vectors of four words, and gives for each word what a load of it alone would.
//!
//! An application with `robustBufferAccess2` may read past the end of a buffer, and counts on the words before the end.
//! A vector that lies across the end may come back as zeros. So each function first reads the words after the last
//! whole vector, of which there are usually none, and a read of that vector takes those.

use rustc_hash::FxHashMap;

use crate::grammar::Op;
use crate::ir::{Builder, Id, Module};

/// How many whole vectors a buffer has, and the words after them, or zeros.
type Tail = (Id, [Id; 3]);

#[derive(Default)]
pub struct Views {
    /// For each buffer, the variables that see it as words and as vectors.
    variables: FxHashMap<Id, [Id; 2]>,
    /// By function and buffer.
    tails: FxHashMap<(Id, Id), Tail>,
}

impl Views {
    pub fn has_tail(&self, body: Id, buffer: Id) -> bool {
        self.tails.contains_key(&(body, buffer))
    }

    /// The words of one vector of a buffer, read before `at` in the function with this body.
    pub fn read(&mut self, m: &mut Module, body: Id, at: Id, buffer: Id, index: Id) -> [Id; 4] {
        let [words, vectors] = *self.variables.entry(buffer).or_insert_with(|| [1, 4].map(|n| declare(m, buffer, n)));
        let (whole, tail) = *self.tails.entry((body, buffer)).or_insert_with(|| read_tail(m, m.first(body), words));
        let mut build = m.before(at);
        let (vector, is_tail) = (element(&mut build, vectors, index), build.compare(Op::IEqual, index, whole));
        [0, 1, 2, 3].map(|lane| {
            let word = build.extract(vector, lane);
            tail.get(lane as usize).map_or(word, |&bound| build.select(is_tail, bound, word))
        })
    }
}

fn element(build: &mut Builder, view: Id, index: Id) -> Id {
    let member = build.m.uint(0);
    let pointer = build.chain(view, &[member, index]);
    build.load(pointer)
}

/// Reads only what is bound.
fn read_tail(m: &mut Module, at: Id, words: Id) -> Tail {
    let (uint, zero) = (m.uint_type(), m.uint(0));
    let mut build = m.before(at);
    let count = build.with_lits(Op::ArrayLength, uint, &[words], &[0]);
    let whole = build.with_constant(Op::ShiftRightLogical, count, 2);
    let start = build.with_constant(Op::BitwiseAnd, count, !3);
    let is_ragged = build.compare(Op::INotEqual, start, count);
    let (branch, [ragged, even]) = build.empty_branch(is_ragged);
    let last = m.before(ragged).with_constant(Op::ISub, count, 1);
    let tail = [0, 1, 2].map(|lane| {
        let mut build = m.before(ragged);
        let index = build.with_constant(Op::IAdd, start, lane);
        let (nearest, is_bound) = (build.binary(Op::UMin, index, last), build.compare(Op::ULessThan, index, count));
        let word = element(&mut build, words, nearest);
        let word = build.select(is_bound, word, zero);
        m.push_arg(ragged, word);
        m.push_arg(even, zero);
        m.add_param(branch, uint)
    });
    (whole, tail)
}

fn declare(m: &mut Module, buffer: Id, lanes: usize) -> Id {
    let uint = m.uint_type();
    let vector = m.vector_type(uint, lanes);
    m.declare_view(buffer, vector)
}
