//! Push constants that always have one value, given as bytes by offset.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::given::Given;
use crate::Options;
use crate::analysis::Place;
use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, Lits, Module};

/// A load of more parts than this stays a load. Devices offer a few hundred bytes.
const MAX_PARTS: usize = 4096;

struct Reader<'m> {
    m: &'m mut Module,
    bytes: FxHashMap<u64, u8>,
    /// The known parts of a value that is not wholly known, by their paths in it.
    known: Vec<(Lits, Id)>,
    budget: usize,
}

impl Reader<'_> {
    /// The constant at a place. Failing that, adds the known parts of it to `known`.
    fn read(&mut self, place: Place, path: &mut Lits) -> Option<Id> {
        if let Some(scalar) = self.m.scalar(place.ty) {
            let at = |byte| self.bytes.get(&place.offset.checked_add(u64::from(byte))?).copied();
            let bytes: Vec<u8> = (0..scalar.width() / 8).map(at).collect::<Option<_>>()?;
            return Given::Bytes(&bytes).constant(self.m, place.ty).ok();
        }
        let (length, first) = (self.m.length(place.ty)?, self.known.len());
        self.budget = self.budget.checked_sub(usize::try_from(length).ok()?)?;
        let mut parts = Ids::new();
        for index in 0..length {
            path.push(index as u32);
            if let Some(part) = place.part(self.m, index).and_then(|part| self.read(part, path)) {
                self.known.push((path.clone(), part));
                parts.push(part);
            }
            path.pop();
        }
        (parts.len() as u64 == length).then(|| {
            self.known.truncate(first);
            self.m.intern(Op::ConstantComposite, place.ty, &parts, &[])
        })
    }
}

pub fn set_push_bytes(m: &mut Module, options: &Options) {
    if options.push_bytes.is_empty() {
        return;
    }
    let runs = options.push_bytes.iter().map(|(offset, bytes)| (u64::from(*offset)..).zip(bytes.iter().copied()));
    let is_push = |pointer| m.class_of(pointer) == Some(StorageClass::PushConstant);
    let loads = m.find(|inst| m.op(inst) == Op::Load && is_push(m.arg(inst, 0)) && !m.has(inst, Flags::OTHER));
    let mut reader = Reader { m, bytes: runs.flatten().collect(), known: Vec::new(), budget: 0 };
    for load in loads {
        let (pointer, ty) = (reader.m.arg(load, 0), reader.m.ty(load));
        let Some(place) = place_of(reader.m, pointer).filter(|place| place.ty == ty) else { continue };
        reader.budget = MAX_PARTS;
        let value = reader.read(place, &mut Lits::new()).or_else(|| {
            let whole = (!reader.known.is_empty()).then(|| reader.m.before(load).load(pointer))?;
            Some(reader.known.drain(..).fold(whole, |whole, (path, part)| {
                reader.m.before(load).with_lits(Op::CompositeInsert, ty, &[part, whole], &path)
            }))
        });
        value.into_iter().for_each(|value| _ = reader.m.replace(load, value));
    }
}

fn place_of(m: &Module, pointer: Id) -> Option<Place> {
    let block = Some(m.root(pointer)).filter(|&root| m.op(root) == Op::Variable)?;
    m.path(pointer).into_iter().try_fold(Place::whole(m.pointee(block)), |place, index| place.part(m, m.int(index)?))
}
