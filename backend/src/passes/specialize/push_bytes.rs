//! Push constants that always have one value, given as bytes by offset.

use rustc_hash::FxHashMap;
use spirv::{Decoration, StorageClass};

use super::given::Given;
use crate::Options;
use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, Lits, Module, Ty};

/// A load of more parts than this stays a load. Devices offer a few hundred bytes.
const MAX_PARTS: usize = 4096;

/// A part of the block.
#[derive(Clone, Copy)]
struct Place {
    ty: Ty,
    offset: u64,
    /// In a matrix, the stride between its columns, or between its rows if it is row-major.
    matrix_stride: u64,
    is_row_major: bool,
}

impl Place {
    fn part(self, m: &Module, index: u64) -> Option<Place> {
        let part = Place { ty: m.element(self.ty, index).get()?, ..self };
        let lane_bytes = || Some(u64::from(m.shape(part.ty)?.scalar.width() / 8));
        let stride = match m.op(self.ty) {
            _ if index >= m.length(self.ty)? => return None,
            Op::TypeStruct => {
                let member = Some(index as u32);
                let number = |kind| m.decoration(self.ty, member, kind).map(u64::from);
                let mut marks = m.decorations(self.ty).iter().filter(|mark| mark.member == member);
                return Some(Place {
                    offset: self.offset.checked_add(number(Decoration::Offset)?)?,
                    matrix_stride: number(Decoration::MatrixStride).unwrap_or(0),
                    is_row_major: marks.any(|mark| mark.kind() == Some(Decoration::RowMajor)),
                    ..part
                });
            }
            Op::TypeArray => m.decoration(self.ty, None, Decoration::ArrayStride)?.into(),
            Op::TypeMatrix if !self.is_row_major => self.matrix_stride,
            Op::TypeVector if self.is_row_major && self.matrix_stride > 0 => self.matrix_stride,
            _ => lane_bytes()?,
        };
        Some(Place { offset: self.offset.checked_add(index.checked_mul(stride)?)?, ..part })
    }
}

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
    let start = Place { ty: m.pointee(block), offset: 0, matrix_stride: 0, is_row_major: false };
    m.path(pointer).into_iter().try_fold(start, |place, index| place.part(m, m.int(index)?))
}
