//! A load after an if whose arms each leave a known value at its address becomes a result of that if.
//!
//! ```text
//! x = a[i]; if c { a[i] = y }; z = a[i]    =>    x = a[i]; z = if c { a[i] = y; y } else { x }
//! ```

use crate::analysis::{Writes, value_left_by};
use crate::grammar::Op;
use crate::ir::{Edit, Id, Module};

/// How many instructions are searched, on all paths together.
const MAX_SEARCH: u32 = 128;

enum Source {
    Value(Id),
    Join(Id, Box<[Source; 2]>),
}

struct Search<'a> {
    m: &'a Module,
    writes: &'a Writes,
    load: Id,
    steps: u32,
}

pub fn forward(m: &mut Module, writes: &Writes, load: Id) -> Option<Id> {
    let source = Search { m, writes, load, steps: 0 }.before(load)?;
    (matches!(source, Source::Join(..)) && m.can_merge(m.ty(load))).then(|| build(m, load, source))
}

impl Search<'_> {
    fn before(&mut self, mut inst: Id) -> Option<Source> {
        let (m, pointer) = (self.m, self.m.arg(self.load, 0));
        loop {
            self.steps += 1;
            while m.prev(inst).is_none() {
                inst = Some(m.parent(m.parent(inst))).filter(|&outer| matches!(m.op(outer), Op::If | Op::Block))?;
            }
            inst = Some(m.prev(inst)).filter(|&earlier| earlier != pointer && self.steps <= MAX_SEARCH)?;
            if matches!(m.op(inst), Op::Load | Op::Store) && m.arg(inst, 0) == pointer && m.is_plain_access(inst) {
                return value_left_by(m, inst, self.load).map(Source::Value);
            }
            let order = &self.writes.order;
            if m.op(inst).effect().is_repeatable()
                || self.writes.between(m, pointer, order.start(inst) - 1, order.end(inst))?.is_empty()
            {
                continue;
            }
            if m.op(inst) != Op::If || m.edges(inst).count() != 2 {
                return None;
            }
            let [yes, no] = m.arms(inst).map(|arm| m.terminator(arm));
            return Some(Source::Join(inst, Box::new([self.before(yes)?, self.before(no)?])));
        }
    }
}

fn build(m: &mut Module, load: Id, source: Source) -> Id {
    match source {
        Source::Value(value) => value,
        Source::Join(construct, sources) => {
            let values = sources.map(|source| build(m, load, source));
            m.arms(construct).into_iter().zip(values).for_each(|(arm, value)| m.push_arg(m.terminator(arm), value));
            let joined = m.add_param(construct, m.ty(load));
            m.inherit(joined, load, Edit::Copy);
            joined
        }
    }
}
