//! Types, as rows of scalars in registers and as bytes in memory.

use rustc_hash::FxHashMap;
use spirv::{Decoration, StorageClass};

use crate::module::Module;
use crate::number::Num;

/// How the matrices in a member lie. Zero is the stride of one without a layout.
#[derive(Clone, Copy, Default)]
pub struct Matrices {
    stride: u64,
    row_major: bool,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub ty: u32,
    /// Where it starts among the scalars, and among the bytes.
    pub slot: u64,
    pub offset: u64,
    pub matrices: Matrices,
}

pub enum Shape {
    Scalar,
    Vector(u32, u64),
    Matrix(u32, u64),
    Array(u32, Option<u64>),
    Struct(Vec<Member>),
    Pointer(StorageClass, u32),
    /// An image or a sampler, held as the index of its descriptor; or one of each.
    Handle,
    Void,
}

pub struct Type {
    pub shape: Shape,
    /// Of its first scalar.
    pub num: Num,
    pub slots: u64,
    pub size: u64,
    alignment: u64,
}

/// The parts of a vector, a matrix or an array.
#[derive(Clone, Copy)]
pub struct Elements {
    pub ty: u32,
    pub count: Option<u64>,
    pub stride: u64,
}

#[derive(Default)]
pub struct Types {
    all: FxHashMap<u32, Type>,
    strides: FxHashMap<u32, u64>,
}

/// Stands for a pointer that is declared ahead, too.
static ADDRESS: Type = Type { shape: Shape::Scalar, num: Num::U64, slots: 1, size: 8, alignment: 8 };

impl std::ops::Index<u32> for Types {
    type Output = Type;

    fn index(&self, id: u32) -> &Type {
        self.all.get(&id).unwrap_or(&ADDRESS)
    }
}

impl Types {
    /// A type that has no parts.
    pub fn add_plain(&mut self, id: u32, shape: Shape, num: Num, slots: u64) {
        self.all.insert(id, Type { shape, num, slots, size: num.bytes(), alignment: num.bytes() });
    }

    /// A vector, a matrix or an array.
    pub fn add_repeated(&mut self, module: &Module, id: u32, shape: Shape) {
        let (part, count) = match shape {
            Shape::Vector(part, count) | Shape::Matrix(part, count) | Shape::Array(part, Some(count)) => (part, count),
            Shape::Array(part, None) => (part, 0),
            _ => unreachable!("the others have no elements"),
        };
        let Type { num, slots, size, alignment, .. } = self[part];
        let stride = module.decoration(id, None, Decoration::ArrayStride).map_or(size, u64::from);
        let [slots, size] = [slots, stride].map(|each| each.saturating_mul(count));
        self.strides.insert(id, stride);
        self.all.insert(id, Type { shape, num, slots, size, alignment });
    }

    pub fn add_struct(&mut self, module: &Module, id: u32, types: &[u32]) {
        let (mut members, mut slots, mut size, mut alignment) = (Vec::new(), 0u64, 0u64, 1);
        for (index, &ty) in (0..).zip(types) {
            let (own, said) = (&self[ty], |kind| module.decoration(id, Some(index), kind).map(u64::from));
            let offset = said(Decoration::Offset).or(size.checked_next_multiple_of(own.alignment)).unwrap_or(size);
            let stride = said(Decoration::MatrixStride).unwrap_or(0);
            let matrices = Matrices { stride, row_major: stride > 0 && said(Decoration::RowMajor).is_some() };
            members.push(Member { ty, slot: slots, offset, matrices });
            let own_size = if matches!(own.shape, Shape::Matrix(..)) { own.size.max(4 * stride) } else { own.size };
            (slots, size) = (slots.saturating_add(own.slots), size.max(offset.saturating_add(own_size)));
            alignment = alignment.max(own.alignment);
        }
        let num = types.first().map_or(Num::U32, |&first| self[first].num);
        let size = size.checked_next_multiple_of(alignment).unwrap_or(size);
        self.all.insert(id, Type { shape: Shape::Struct(members), num, slots, size, alignment });
    }

    pub fn elements(&self, id: u32, Matrices { stride, row_major }: Matrices) -> Option<Elements> {
        let (ty, count, stride) = match self[id].shape {
            Shape::Vector(ty, count) if row_major => (ty, Some(count), stride),
            Shape::Matrix(ty, count) if row_major => (ty, Some(count), self[id].num.bytes()),
            Shape::Matrix(ty, count) if stride > 0 => (ty, Some(count), stride),
            Shape::Vector(ty, count) | Shape::Matrix(ty, count) => (ty, Some(count), self.strides[&id]),
            Shape::Array(ty, count) => (ty, count, self.strides[&id]),
            _ => return None,
        };
        Some(Elements { ty, count, stride })
    }

    /// A member or an element. Only a member's index is checked.
    pub fn part(&self, id: u32, matrices: Matrices, index: u64) -> Option<Member> {
        if let Shape::Struct(members) = &self[id].shape {
            return members.get(index as usize).copied();
        }
        let Elements { ty, stride, .. } = self.elements(id, matrices)?;
        Some(Member { ty, slot: index.wrapping_mul(self[ty].slots), offset: index.wrapping_mul(stride), matrices })
    }

    pub fn part_count(&self, id: u32) -> u64 {
        match &self[id].shape {
            Shape::Struct(members) => members.len() as u64,
            _ => self.elements(id, Matrices::default()).and_then(|elements| elements.count).unwrap_or(0),
        }
    }

    pub fn pointee(&self, id: u32) -> Option<(StorageClass, u32)> {
        if let Shape::Pointer(class, pointee) = self[id].shape { Some((class, pointee)) } else { None }
    }

    /// The offset and the type of each scalar, in order.
    pub fn scalars(&self, id: u32, matrices: Matrices, offset: u64, into: &mut Vec<(u64, Num)>) {
        match self[id].shape {
            Shape::Scalar | Shape::Pointer(..) => into.push((offset, self[id].num)),
            _ if self[id].slots == 0 => {}
            _ => (0..self.part_count(id))
                .filter_map(|index| self.part(id, matrices, index))
                .for_each(|part| self.scalars(part.ty, part.matrices, offset + part.offset, into)),
        }
    }

    /// How the source names a member or an element.
    pub fn step(&self, module: &Module, id: u32, index: u64) -> String {
        match self[id].shape {
            Shape::Struct(_) => {
                module.name(id, Some(index as u32)).map_or(format!(".{index}"), |name| format!(".{name}"))
            }
            Shape::Vector(_, ..=4) if index < 4 => format!(".{}", ['x', 'y', 'z', 'w'][index as usize]),
            _ => format!("[{index}]"),
        }
    }

    /// The way to a byte, or else to a scalar by its number, such as `.lights[3].color.y`.
    pub fn path(&self, module: &Module, mut id: u32, mut at: u64, in_bytes: bool) -> String {
        let (mut path, mut matrices) = (String::new(), Matrices::default());
        let start = |member: &Member| if in_bytes { member.offset } else { member.slot };
        loop {
            let index = match (&self[id].shape, self.part(id, matrices, 1)) {
                (Shape::Struct(members), _) => {
                    let before = (0..).zip(members).filter(|(_, member)| start(member) <= at);
                    before.max_by_key(|(_, member)| start(member)).map(|(index, _)| index)
                }
                (Shape::Matrix(..), Some(second)) if in_bytes && matrices.row_major => {
                    Some(at % matrices.stride / start(&second))
                }
                (_, second) => second.and_then(|second| at.checked_div(start(&second))),
            };
            let Some((index, part)) = index.and_then(|index| Some((index, self.part(id, matrices, index)?))) else {
                return path;
            };
            path += &self.step(module, id, index);
            (id, at, matrices) = (part.ty, at - start(&part), part.matrices);
        }
    }
}
