//! What lanes do together.

use spirv::GroupOperation;

use super::Machine;
use crate::code::{Action, Fold, Scope};
use crate::module::Site;
use crate::registers::{Flaw, Lane, Slot};

impl Machine<'_> {
    pub(super) fn barrier(&mut self, site: Site, scope: Option<Scope>, memories: u8, lanes: &[Lane]) {
        if scope == Some(Scope::Workgroup) && lanes.len() < self.registers.width {
            self.lonely_barrier(site, lanes);
        }
        self.order.barrier(scope, memories, lanes);
    }

    pub(super) fn gather(&mut self, site: Site, [to, from, index]: [Slot; 3], lanes: &[Lane]) {
        let (size, is_alone) = (self.cx.program.subgroup_size, self.cx.world.is_some());
        self.has_guessed = true;
        for subgroup in lanes.chunk_by(|a, b| a / size == b / size) {
            for &lane in subgroup {
                let (index, mark) = self.registers.get(index, lane);
                let source = (index < size.into()).then(|| lane / size * size + index as Lane);
                let source =
                    if is_alone { Some(lane) } else { source.filter(|source| subgroup.binary_search(source).is_ok()) };
                let (bits, its_mark) =
                    source.map_or((0, Flaw::Undefined.at(site)), |source| self.registers.get(from, source));
                self.registers.set(to, lane, (bits, mark.max(its_mark)));
            }
        }
    }

    pub(super) fn fold(&mut self, &Fold { to, from, num, combine, identity, operation, span }: &Fold, lanes: &[Lane]) {
        self.has_guessed = true;
        for cluster in lanes.chunk_by(|a, b| a / span == b / span) {
            let mut sum = None::<(u64, u32)>;
            for &lane in cluster {
                let (before, own) = (sum.unwrap_or((identity, 0)), self.registers.get(from, lane));
                let after = sum
                    .map_or(own, |sum| combine.map_or(sum, |combine| (combine(num, sum.0, own.0), sum.1.max(own.1))));
                self.registers.set(to, lane, if operation == GroupOperation::ExclusiveScan { before } else { after });
                sum = Some(after);
            }
            if matches!(operation, GroupOperation::Reduce | GroupOperation::ClusteredReduce) {
                cluster.iter().for_each(|&lane| self.registers.set(to, lane, sum.unwrap_or_default()));
            }
        }
    }

    pub(super) fn derivative(&mut self, site: Site, action: &Action, lanes: &[Lane]) {
        let &Action::Derivative { to, from, num, axis, is_coarse, is_input } = action else { return };
        self.has_guessed = true;
        for quad in lanes.chunk_by(|a, b| a / 4 == b / 4) {
            let is_whole = quad.len() == 4 || is_input && self.cx.world.is_none();
            if let Some(&lane) = quad.iter().find(|&&lane| !is_whole && !self.is_helper(lane)) {
                self.lonely_derivative(site, lane);
            }
            for &lane in quad {
                let first = lane & if is_coarse { !3 } else { !(1 << axis) };
                let value = |lane| num.real(self.registers.get(from, lane).0);
                let change = if is_whole { value(first | 1 << axis) - value(first) } else { 0.0 };
                self.registers.set(to, lane, (num.raw(change), self.registers.get(from, lane).1));
            }
        }
    }
}
