//! A load or a store of a storage buffer, as the bytes that it touches.

use smallvec::SmallVec;

use super::Means;
use crate::analysis::{Linear, Place};
use crate::grammar::Op;
use crate::ir::{Builder, Flags, Id, Module, Scalar};

pub struct Access {
    pub inst: Id,
    pub buffer: Id,
    /// Each computed index with its stride.
    indices: SmallVec<[(Id, u32); 2]>,
    /// The sum of their products.
    pub base: Linear,
    /// Where each lane starts, column by column, from the terms of `base` on.
    pub lanes: SmallVec<[u32; 4]>,
    /// The bytes of a lane.
    pub size: u32,
}

impl Access {
    /// For a plain access to a scalar, a vector or a matrix in a single descriptor, with lanes of at most 32 bits.
    pub fn new(m: &Module, means: &Means, inst: Id) -> Option<Access> {
        let value = match m.op(inst) {
            Op::Load => inst,
            Op::Store => m.arg(inst, 1),
            _ => return None,
        };
        let (pointer, buffer) = (m.arg(inst, 0), m.root(m.arg(inst, 0)));
        let is_single =
            m.op(buffer) == Op::Variable && m.is_storage_buffer(buffer) && m.op(m.pointee(buffer)) == Op::TypeStruct;
        let is_plain =
            m.lits(inst).is_empty() && m.is_plain_access(inst) && !m.is_fixed(inst) && !m.has(value, Flags::OTHER);
        if !is_single || !is_plain || m.is_linked(buffer) || !means.can_rebuild(m, inst, value) {
            return None;
        }
        let (mut place, mut base, mut indices) = (Place::whole(m.pointee(buffer)), Linear::default(), SmallVec::new());
        for index in m.path(pointer) {
            if m.int(index).is_none() {
                let stride =
                    u32::try_from(place.stride(m)?).ok().filter(|_| m.scalar(m.ty(index)) == Some(Scalar::Int(32)))?;
                base.add_multiple(m, index, stride);
                indices.push((index, stride));
            }
            place = place.part(m, m.int(index).unwrap_or(0))?;
        }
        let parts = |place: Place| (0..m.length(place.ty).unwrap_or(0)).map(move |index| place.part(m, index));
        let columns: SmallVec<[_; 4]> = match m.op(place.ty) {
            Op::TypeMatrix => parts(place).collect::<Option<_>>()?,
            _ => [place].into_iter().collect(),
        };
        let shape =
            m.shape(columns[0].ty).filter(|shape| matches!(shape.scalar.width(), 8 | 16 | 32) && shape.lanes <= 4)?;
        let size = shape.scalar.width() / 8;
        let lane = |column: &Place, lane| if shape.lanes == 1 { Some(*column) } else { column.part(m, lane) };
        let starts = columns.iter().flat_map(|column| (0..shape.lanes as u64).map(move |index| lane(column, index)));
        // Far from both ends of a word, offsets can be sorted and subtracted.
        let offset = |place: Option<Place>| {
            Some(u32::try_from(place?.offset).ok()?.wrapping_add(base.constant).wrapping_add(Access::ZERO))
        };
        let lanes: SmallVec<_> = starts.map(offset).collect::<Option<_>>()?;
        let is_sound = lanes.iter().all(|&lane: &u32| lane % size == 0 && lane < u32::MAX - 64)
            && indices.iter().all(|&(_, stride): &(Id, u32)| stride % size == 0);
        let is_stored_matrix = columns.len() > 1 && m.is_storage_only(columns[0].ty);
        (is_sound && !is_stored_matrix).then_some(Access { inst, buffer, indices, base, lanes, size })
    }

    /// What is added to each of [`Access::lanes`].
    const ZERO: u32 = 1 << 31;

    /// The address of a byte that is counted as the lanes are. It is made from the shader's own indices, which have been
    /// moved to where they cost least.
    pub fn address(&self, build: &mut Builder, byte: u32) -> Id {
        let uint = build.m.uint_type();
        let mut sum = build.m.uint(0);
        for &(index, stride) in &self.indices {
            let index = build.cast(uint, index);
            let product = build.with_constant(Op::IMul, index, stride.into());
            sum = build.binary(Op::IAdd, sum, product);
        }
        build.with_constant(Op::IAdd, sum, byte.wrapping_sub(Access::ZERO).wrapping_sub(self.base.constant).into())
    }
}
