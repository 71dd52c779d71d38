//! Puts what goes wrong into words: the place in the source, the variable, the index and the invocations.

use spirv::Op;

use super::{Machine, Who};
use crate::code::Wire;
use crate::log::{Finding, Kind};
use crate::memory::{FIRST_BUFFER, SHARED, Spot};
use crate::module::Site;
use crate::race::{Touch, Use};
use crate::registers::{Flaw, Lane, Mark, Slot};

/// What an instruction last met in one lane, in case that turns out to matter.
#[derive(Clone, Copy)]
pub(super) enum Detail {
    /// An operand that is no index of so many elements. The length of a runtime array is open.
    Stray {
        operand: usize,
        index: i64,
        count: u64,
        is_open: bool,
    },
    /// An unwritten scalar.
    Own(Slot),
    Shared(u64),
    /// Coordinates outside a view.
    Texel(usize, [i64; 4]),
}

fn position(index: u64, [width, height, _]: [u32; 3]) -> String {
    let [width, height] = [width, height].map(u64::from);
    format!("({}, {}, {})", index % width, index / width % height, index / width / height)
}

impl Machine<'_> {
    fn report(&mut self, kind: Kind, is_error: bool, sites: [Site; 2], message: impl FnOnce(&Self) -> String) {
        // After a guess, only an index is likely enough to be what it would have been.
        let is_sure = self.cx.world.is_none() || !self.has_guessed;
        let (shader, is_error) = (self.cx.trail.shader, is_error && is_sure);
        if (is_sure || kind == Kind::OutOfBounds) && self.cx.log.is_new(kind, is_error, shader, sites) {
            let (location, message) = (self.cx.program.module.location(sites[0]), message(self));
            self.cx.log.add(Finding { kind, is_error, location, message, count: 1, place: (shader, sites) });
        }
    }

    fn invocation(&self, lane: Lane) -> String {
        match &self.who {
            &Who::Workgroup(groups, index) => {
                format!(
                    "invocation {} of workgroup {}",
                    position(lane.into(), self.cx.program.workgroup),
                    position(index, groups)
                )
            }
            Who::Fragments(pixels) => format!("pixel ({}, {})", pixels[lane as usize][0], pixels[lane as usize][1]),
            Who::Vertices(first) => format!("vertex {}", first + lane as usize),
        }
    }

    fn toucher(&self, touch: Touch) -> String {
        let (index, size) = (touch.group - 1, self.cx.program.workgroup);
        match self.who {
            Who::Workgroup(groups, _) => format!(
                "invocation {} of workgroup {}",
                position(touch.lane().into(), size),
                position(index.into(), groups)
            ),
            _ => format!("pixel ({}, {})", index & 0xffff, index >> 16),
        }
    }

    /// A variable's name before a path into it. The source knows a block without a name by its members.
    fn named(&self, variable: u32, path: String) -> String {
        match (self.cx.program.module.name(variable, None), path.strip_prefix('.')) {
            (None, Some(member)) if !member.starts_with(|first: char| first.is_ascii_digit()) => member.into(),
            (None, _) => format!("%{variable}{path}"),
            (Some(name), _) => format!("{name}{path}"),
        }
    }

    fn pointee(&self, pointer: u32) -> u32 {
        let ty = self.cx.program.module.get(pointer).map_or(0, |pointer| pointer.ty);
        self.cx.program.types.pointee(ty).map_or(0, |(_, pointee)| pointee)
    }

    /// A scalar of the variables that start at these bytes or slots.
    fn among(&self, variables: &[(u64, u32)], at: u64, in_bytes: bool) -> String {
        let Some(&(start, variable)) = variables.iter().filter(|own| own.0 <= at).max_by_key(|own| own.0) else {
            return "a variable".into();
        };
        self.named(
            variable,
            self.cx.program.types.path(&self.cx.program.module, self.pointee(variable), at - start, in_bytes),
        )
    }

    fn place(&self, Spot { view, store, at }: Spot) -> String {
        let (program, view) = (self.cx.program, view.map(|view| &self.views[view]));
        let Some(view) = view.filter(|_| store != SHARED) else {
            return if store == SHARED {
                self.among(&program.shared, at, true)
            } else {
                format!("byte {at} of {}", self.cx.memory.stores[store].name)
            };
        };
        let (ty, offset) = (self.pointee(view.variable), at - view.base);
        let (ty, which) = program
            .types
            .elements(ty, Default::default())
            .map_or((ty, String::new()), |each| (each.ty, format!("[{}]", view.index)));
        let path = match &view.texture {
            Some(texture) => position(
                (offset - texture.levels[0].1 as u64) / (texture.codec.stride as u64 * u64::from(texture.samples)),
                texture.levels[0].0,
            ),
            None => program.types.path(&program.module, ty, offset, true),
        };
        self.named(view.variable, which + &path)
    }

    /// What an access chain points to before one of its operands. `last` is that operand's value.
    fn chained(&self, site: Site, end: usize, last: Option<i64>) -> String {
        let (module, types) = (&self.cx.program.module, &self.cx.program.types);
        let (mut chain, mut end, mut path) =
            (module.at(site), end, String::from_iter(last.map(|index| format!("[{index}]"))));
        loop {
            let (base, mut own) = (chain.args[0], String::new());
            let mut ty = self.pointee(base);
            for &operand in &chain.args[1..end] {
                let index =
                    module.get(operand).filter(|index| index.op == Op::Constant).map(|index| u64::from(index.args[0]));
                own += &index.map_or("[..]".into(), |index| types.step(module, ty, index));
                ty = types.part(ty, Default::default(), index.unwrap_or(0)).map_or(0, |part| part.ty);
            }
            path.insert_str(0, &own);
            match module.get(base).filter(|base| matches!(base.op, Op::AccessChain | Op::InBoundsAccessChain)) {
                Some(before) => (chain, end) = (before, before.args.len()),
                None => return self.named(base, path),
            }
        }
    }

    fn outside(&self, view: usize, at: [i64; 4]) -> String {
        let (name, texture) = (self.named(self.views[view].variable, String::new()), self.views[view].texture.as_ref());
        let size = texture.map_or([0; 3], |texture| texture.levels[0].0);
        format!("texel ({}, {}, {}) of {name}, which is {}x{}x{}", at[0], at[1], at[2], size[0], size[1], size[2])
    }

    /// Reports an undefined value that has come to matter.
    fn undefined(&mut self, site: Option<Site>, lane: Lane, mark: Mark, effect: impl FnOnce(&Self) -> String) {
        let Some((flaw, origin)) = Flaw::of(mark).filter(|_| !self.is_helper(lane)) else { return };
        // The value may have come from another lane.
        let detail = |machine: &Self| {
            let lanes = [lane].into_iter().chain(0..machine.registers.width as Lane);
            lanes.filter_map(|lane| machine.details.get(&(origin, lane))).next().copied()
        };
        let kind = match self.cx.program.module.at(origin).op {
            Op::ImageRead | Op::ImageFetch | Op::VectorExtractDynamic | Op::VectorInsertDynamic => Kind::OutOfBounds,
            _ if flaw == Flaw::Domain => Kind::Domain,
            _ => Kind::Undefined,
        };
        self.report(kind, flaw != Flaw::Domain, [site.unwrap_or(origin), origin], |machine| {
            let (module, program) = (&machine.cx.program.module, machine.cx.program);
            let cause = match (detail(machine), module.at(origin).op) {
                _ if kind == Kind::Domain => {
                    "a function outside its domain, such as a power or a root of a negative number,".into()
                }
                (Some(Detail::Own(slot)), _) => {
                    format!("{}, which is read before it is written,", machine.among(&program.own, slot.into(), false))
                }
                (Some(Detail::Shared(at)), _) => {
                    format!("{}, which is read before it is written,", machine.among(&program.shared, at, true))
                }
                (Some(Detail::Texel(view, at)), _) => {
                    format!("a read out of bounds, of {},", machine.outside(view, at))
                }
                (_, op) => origin_in_words(op),
            };
            format!(
                "an undefined value {}, in {}; it comes from {cause} at {}",
                effect(machine),
                machine.invocation(lane),
                module.location(origin)
            )
        });
    }

    pub(super) fn require_defined(&mut self, site: Site, slot: Slot, lanes: &[Lane], effect: &str) {
        if self.registers.worst_mark(slot) != 0 {
            lanes.iter().for_each(|&lane| {
                self.undefined(Some(site), lane, self.registers.get(slot, lane).1, |_| effect.into())
            });
        }
    }

    #[cold]
    pub(super) fn undefined_output(&mut self, site: Site, lane: Lane, mark: Mark, spot: Spot) {
        self.undefined(Some(site), lane, mark, |machine| format!("is stored to {}", machine.place(spot)));
    }

    /// A stage's output as the invocation leaves it, unless it was never written.
    pub fn output(&mut self, wire: &Wire, lane: Lane) -> Option<u64> {
        let (bits, mark) = self.registers.get(wire.slot, lane);
        if Flaw::of(mark).is_some_and(|(flaw, _)| flaw == Flaw::Unwritten) {
            return None;
        }
        self.undefined(None, lane, mark, |machine| {
            format!("reaches the output {}", machine.among(&machine.cx.program.own, wire.slot.into(), false))
        });
        Some(bits)
    }

    /// An output that was never written. Its channel may be masked where the shader is used, so that is no error.
    pub fn unwritten_output(&mut self, wire: &Wire, lane: Lane) {
        let site = Flaw::of(self.registers.get(wire.slot, lane).1).map_or(0, |(_, site)| site);
        self.report(Kind::Undefined, false, [site; 2], |machine| {
            let name = machine.among(&machine.cx.program.own, wire.slot.into(), false);
            format!("the output {name} is not written in {}, and so is undefined", machine.invocation(lane))
        });
    }

    /// Returns whether the pointer can be followed all the same.
    #[cold]
    pub(super) fn bad_pointer(&mut self, site: Site, lane: Lane, mark: Mark) -> bool {
        let Some((Flaw::Stray, origin)) = Flaw::of(mark) else {
            self.undefined(Some(site), lane, mark, |_| "is used as an index or an address".into());
            return true;
        };
        let detail = self.details.get(&(origin, lane)).copied();
        let is_harmless = match detail {
            Some(Detail::Stray { is_open, .. }) => is_open && self.cx.memory.is_robust[0],
            _ => self.cx.memory.is_robust[1],
        };
        if (!is_harmless || self.cx.memory.distrusts_robustness) && !self.is_helper(lane) {
            self.report(Kind::OutOfBounds, !is_harmless, [site, origin], |machine| {
                let what = match detail {
                    Some(Detail::Stray { operand, index, count, .. }) => {
                        let (element, whole) =
                            (machine.chained(origin, operand, Some(index)), machine.chained(origin, operand, None));
                        format!("{element}, and {whole} has {count} elements")
                    }
                    Some(Detail::Texel(view, at)) => machine.outside(view, at),
                    _ => "an image".into(),
                };
                format!("out of bounds: {} {} {what}", machine.invocation(lane), machine.verb(site))
            });
        }
        false
    }

    fn verb(&self, site: Site) -> &'static str {
        match self.cx.program.module.at(site).op {
            Op::Load => "reads",
            Op::Store => "writes",
            _ => "uses",
        }
    }

    #[cold]
    pub(super) fn past_view(&mut self, site: Site, lane: Lane, view: usize, offset: u64) {
        let is_harmless = self.cx.memory.is_robust[0] && view != 0;
        if (!is_harmless || self.cx.memory.distrusts_robustness) && !self.is_helper(lane) {
            self.report(Kind::OutOfBounds, !is_harmless, [site; 2], |machine| {
                let what = machine.views.get(view).map_or("memory outside any variable".into(), |own| {
                    format!(
                        "{}, and only {} bytes are bound",
                        machine.place(Spot { view: Some(view), store: own.store, at: own.base + offset }),
                        own.size
                    )
                });
                format!("out of bounds: {} {} {what}", machine.invocation(lane), machine.verb(site))
            });
        }
    }

    fn address(&self, address: u64) -> String {
        let Some((buffer, at)) = self.cx.memory.addresses.nearest(address) else {
            return format!("the address {address:#x}");
        };
        let store = &self.cx.memory.stores[FIRST_BUFFER + buffer];
        format!("byte {at} of {}, which has {}", store.name, store.bytes.len())
    }

    #[cold]
    pub(super) fn wild_address(&mut self, site: Site, lane: Lane, address: u64) {
        if !self.is_helper(lane) {
            self.report(Kind::OutOfBounds, true, [site; 2], |machine| {
                format!(
                    "out of bounds: through a device address, {} {} {}",
                    machine.invocation(lane),
                    machine.verb(site),
                    machine.address(address)
                )
            });
        }
    }

    #[cold]
    pub(super) fn misaligned(&mut self, site: Site, lane: Lane, address: u64, alignment: u64) {
        self.report(Kind::Misaligned, true, [site; 2], |machine| {
            let (who, verb, what) = (machine.invocation(lane), machine.verb(site), machine.address(address));
            format!("misaligned address: {who} {verb} {what}, where the shader promises a multiple of {alignment}")
        });
    }

    #[cold]
    pub(super) fn race(&mut self, spot: Spot, earlier: (Touch, Use), now: (Touch, Use)) {
        let is_error = now.1 != Use::Rewrite && (earlier.1 != Use::Rewrite || now.1.writes());
        let sites = [now.0.site().max(earlier.0.site()), now.0.site().min(earlier.0.site())];
        self.report(Kind::Race, is_error, sites, |machine| {
            let [here, there] =
                if now.0.site() == sites[0] { [now, earlier] } else { [earlier, now] }.map(|(touch, what)| {
                    let verb = ["reads it", "reads it atomically", "writes it", "writes it", "writes it atomically"]
                        [what as usize];
                    format!("{} {verb}", machine.toucher(touch))
                });
            let lack = match () {
                () if earlier.0.group != now.0.group => "and nothing orders the two",
                () if machine.order.have_met(earlier.0, now.0) => {
                    "and the barrier between them does not cover this memory, as memoryBarrier() before it would"
                }
                () => "with no barrier between them",
            };
            let (place, location) = (machine.place(spot), machine.cx.program.module.location(sites[1]));
            let note = if is_error { "" } else { "; the write stores the value that is there, so no result changes" };
            format!("data race on {place}: {here}, and {there} at {location}, {lack}{note}")
        });
    }

    #[cold]
    pub(super) fn lonely_barrier(&mut self, site: Site, lanes: &[Lane]) {
        self.report(Kind::Barrier, true, [site; 2], |machine| {
            let absent = (0..).find(|lane| lanes.binary_search(lane).is_err()).unwrap_or(0);
            let (count, all, present) =
                (lanes.len(), machine.registers.width, position(lanes[0].into(), machine.cx.program.workgroup));
            format!(
                "only {count} of {all} invocations reach this barrier: {present} does, and {} does not",
                machine.invocation(absent)
            )
        });
    }

    #[cold]
    pub(super) fn lonely_derivative(&mut self, site: Site, lane: Lane) {
        self.report(Kind::Derivative, false, [site; 2], |machine| {
            format!(
                "a derivative or an implicit level of detail is undefined in {}, as a neighbour does not run it",
                machine.invocation(lane)
            )
        });
    }

    #[cold]
    pub(super) fn unreachable(&mut self, site: Site, lane: Lane) {
        self.report(Kind::Undefined, true, [site; 2], |machine| {
            format!("{} reaches OpUnreachable", machine.invocation(lane))
        });
    }
}

fn origin_in_words(op: Op) -> String {
    use Op::*;
    match op {
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => "a shift by the width or more",
        UDiv | UMod => "a division by zero",
        SDiv => "a division by zero, or of the least integer by -1,",
        SRem | SMod => "a remainder by zero or of a negative number",
        ConvertFToU | ConvertFToS => "a float that its integer type cannot hold",
        BitFieldInsert | BitFieldSExtract | BitFieldUExtract => "a bit field past the end of its integer",
        VectorExtractDynamic | VectorInsertDynamic => "an index out of a vector's bounds",
        _ if format!("{op:?}").starts_with("GroupNonUniform") => "an invocation that is not active in the subgroup",
        _ => return format!("Op{op:?}"),
    }
    .into()
}
