//! Places in program order.

use crate::ir::{Id, Module, Table};

/// Numbers the instructions and regions. What is made later has no place, and what moves keeps its old one.
pub struct Order {
    spans: Table<(u32, u32)>,
    count: u32,
}

impl Order {
    /// Also calls `visit` with each instruction and its place.
    pub fn new(m: &Module, mut visit: impl FnMut(Id, u32)) -> Order {
        let mut order = Order { spans: m.table(), count: 0 };
        m.functions.iter().for_each(|&function| order.region(m, m.body(function), &mut visit));
        order
    }

    fn region(&mut self, m: &Module, region: Id, visit: &mut impl FnMut(Id, u32)) {
        self.count += 1;
        let start = self.count;
        for inst in m.insts(region) {
            self.count += 1;
            let place = self.count;
            visit(inst, place);
            if m.op(inst).is_construct() {
                m.regions(inst).iter().for_each(|&inner| self.region(m, inner, visit));
            }
            self.spans[inst] = (place, self.count);
        }
        self.spans[region] = (start, self.count);
    }

    /// Gives a new instruction the place of one that it stands for.
    pub fn place_like(&mut self, new: Id, old: Id) {
        self.spans[new] = self.spans[old];
    }

    pub fn start(&self, id: Id) -> u32 {
        self.spans[id].0
    }

    /// The place of the last instruction inside.
    pub fn end(&self, id: Id) -> u32 {
        self.spans[id].1
    }

    pub fn contains(&self, outer: Id, inner: Id) -> bool {
        (self.start(outer)..=self.end(outer)).contains(&self.start(inner))
    }
}
