//! Instructions that touch variables, buffers and images.

use std::rc::Rc;

use spirv::{Op, StorageClass};
use spvhone_job::Numeric;

use super::program::Instruction;
use super::{Fault, MAX_ARRAY, Machine, Value};
use crate::inputs::fill::Noise;
use crate::layout::{Cursor, Number};

/// What a runtime array's length reads as while it is still open.
const OPEN_LENGTH: u64 = 1 << 24;

#[derive(Clone)]
pub(super) enum Pointer<'a> {
    Variable {
        id: u32,
        class: Option<StorageClass>,
        path: Vec<u32>,
    },
    /// `copy` is `None` until an array of descriptors is indexed.
    Buffer {
        block: usize,
        copy: Option<u32>,
        cursor: Cursor<'a>,
    },
    /// A part of what a device address points to.
    Far {
        address: u64,
        cursor: Cursor<'a>,
    },
    /// An image or a sampler, by its variable.
    Handle(u32),
}

impl<'a> Machine<'a> {
    /// `None` for an instruction that touches no memory.
    pub(super) fn access(&mut self, instruction: &Instruction) -> Option<Value<'a>> {
        let Instruction { op, ty, id, args } = *instruction;
        if op == Op::Variable {
            self.variables[id as usize] = self.value(args.get(1).copied().unwrap_or(ty));
            let pointer = Pointer::Variable { id, class: None, path: Vec::new() };
            return Some(Value::Pointer(Rc::new(pointer)));
        }
        let (&first, rest) = args.split_first()?;
        let pointer = match self.value(first) {
            Value::Pointer(pointer) if !matches!(*pointer, Pointer::Far { .. }) => pointer,
            _ => self.far_pointer(instruction)?,
        };
        match (op, &*pointer, rest) {
            (Op::AccessChain | Op::InBoundsAccessChain, _, rest)
            | (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, Pointer::Far { .. }, [_, rest @ ..]) => {
                return Some(Value::Pointer(Rc::new(
                    rest.iter().fold((*pointer).clone(), |at, &index| self.step(at, index)),
                )));
            }
            (Op::Load | Op::ImageTexelPointer, Pointer::Handle(_), _) => return Some(Value::Pointer(pointer)),
            (Op::Load, Pointer::Variable { id: variable, class: Some(StorageClass::Input), .. }, _)
                if !self.program.built_ins.contains_key(variable) =>
            {
                return Some(self.harmless(ty, id));
            }
            (Op::Load, ..) => return Some(self.load(&pointer)),
            (Op::Store, _, &[value, ..]) => self.store(&pointer, self.value(value)),
            (Op::CopyMemory, _, &[source, ..]) => {
                let Value::Pointer(source) = self.value(source) else { return None };
                let value = self.load(&source);
                self.store(&pointer, value);
            }
            (Op::ArrayLength, &Pointer::Buffer { block, .. }, _) => {
                return Some(Value::Lane(self.plan.blocks[block].length.unwrap_or(OPEN_LENGTH)));
            }
            (Op::ImageQuerySize | Op::ImageQuerySizeLod, &Pointer::Handle(variable), _) => {
                let size = self.image_extent(variable, true)?.map(Value::Lane);
                let lanes = self.value(ty).parts().len();
                return Some(if lanes == 1 { size[0].clone() } else { Value::list(size.into_iter().take(lanes)) });
            }
            (Op::ImageWrite, &Pointer::Handle(variable), &[coordinate, texel, ..]) => {
                let (size, coordinate) = (self.image_extent(variable, false)?, self.value(coordinate));
                if coordinate.parts().iter().zip(size).all(|(lane, side)| lane.bits() < side) {
                    let place = coordinate.parts().iter().fold(0, |place, lane| place << 20 | lane.bits());
                    self.touch(variable, place);
                    self.trace.wrote = true;
                    self.trace.stores.insert((variable, 0, place), self.value(texel).at(&[0]).bits());
                }
            }
            (Op::CopyObject | Op::SampledImage | Op::Image, ..) => return None,
            _ if is_atomic(op) => {
                self.trace.guessed = true;
                self.trace.wrote |= op != Op::AtomicLoad && !matches!(*pointer, Pointer::Variable { .. });
                return Some(self.load(&pointer));
            }
            (_, Pointer::Handle(_), _) => {
                self.trace.guessed = true;
                return Some(self.harmless(ty, id));
            }
            _ => {
                self.trace.blind |= matches!(*pointer, Pointer::Buffer { .. } | Pointer::Far { .. });
                self.trace.wrote |= ty == 0;
                return Some(self.guess(instruction));
            }
        }
        Some(Value::Lane(0))
    }

    /// The extent along each coordinate, layers last. A query counts cubes, and a write their faces.
    fn image_extent(&self, variable: u32, query: bool) -> Option<[u64; 3]> {
        use spvhone_job::ImageKind::{CubeArray, D1Array, D3};
        let (_, image) = self.plan.textures.iter().find(|(texture, _)| texture.binding.id == variable)?;
        let [width, height, depth] = image.size;
        let extent = match image.kind {
            D1Array => [width, image.layers, 1],
            D3 => [width, height, depth],
            CubeArray if query => [width, height, image.layers / 6],
            _ => [width, height, image.layers],
        };
        Some(extent.map(u64::from))
    }

    fn touch(&mut self, variable: u32, place: u64) {
        self.trace.footprint = Noise::new(self.trace.footprint ^ u64::from(variable)).bits(place);
    }

    fn step(&mut self, pointer: Pointer<'a>, index: u32) -> Pointer<'a> {
        match pointer {
            Pointer::Handle(_) => pointer,
            Pointer::Far { address, cursor } => {
                let index = self.index(index, cursor.parts().unwrap_or(1 << 31));
                Pointer::Far { address, cursor: cursor.part(index.into()).unwrap_or(cursor) }
            }
            Pointer::Variable { id, class, mut path } => {
                let parts = self.variables[id as usize].at(&path).parts().len() as u64;
                path.push(self.index(index, if parts == MAX_ARRAY { u32::MAX.into() } else { parts }));
                Pointer::Variable { id, class, path }
            }
            Pointer::Buffer { block, copy: None, cursor } => {
                let count = self.plan.blocks[block].copies;
                Pointer::Buffer { block, copy: Some(self.index(index, count.into())), cursor }
            }
            Pointer::Buffer { block, copy, cursor } => {
                let mut index = self.signed(index);
                let parts = cursor.parts().or(self.plan.blocks[block].length).unwrap_or(1 << 31);
                if !(0..parts as i64).contains(&index) {
                    self.fault(Fault::PastBuffer(block, index));
                    index = 0;
                }
                if cursor.parts().is_none() {
                    self.trace.lengths[block] = self.trace.lengths[block].max(index as u64 + 1);
                }
                Pointer::Buffer { block, copy, cursor: cursor.part(index as u64).unwrap_or(cursor) }
            }
        }
    }

    fn load(&mut self, pointer: &Pointer<'a>) -> Value<'a> {
        match *pointer {
            Pointer::Variable { id, class, ref path } => {
                self.trace.guessed |= class == Some(StorageClass::Workgroup);
                self.variables[id as usize].at(path)
            }
            Pointer::Buffer { cursor, .. } | Pointer::Far { cursor, .. } => self.read(pointer, cursor),
            Pointer::Handle(_) => Value::Lane(0),
        }
    }

    /// The block and the buffer that hold a number of what a pointer reaches.
    fn place(&mut self, pointer: &Pointer, number: Number) -> Option<(usize, u32, Number)> {
        match *pointer {
            Pointer::Buffer { block, copy, .. } => Some((block, copy.unwrap_or(0), number)),
            Pointer::Far { address, .. } => self.far_number(address, number),
            _ => None,
        }
    }

    fn read(&mut self, pointer: &Pointer, cursor: Cursor<'a>) -> Value<'a> {
        let Some(number) = cursor.number() else {
            let count = cursor.parts().unwrap_or(0).min(MAX_ARRAY);
            self.trace.steps += count / 4;
            let parts = (0..count).filter_map(|index| cursor.part(index));
            return Value::list(
                parts.map_while(|part| (self.trace.steps < super::MAX_STEPS).then(|| self.read(pointer, part))),
            );
        };
        let Some((block, copy, number)) = self.place(pointer, number) else { return Value::Lane(0) };
        let block = &self.plan.blocks[block];
        self.touch(block.variable, number.offset);
        let stored = self.trace.stores.get(&(block.variable, copy, number.offset));
        Value::Lane(stored.copied().unwrap_or_else(|| block.raw(copy, number)))
    }

    fn store(&mut self, pointer: &Pointer<'a>, value: Value<'a>) {
        match *pointer {
            Pointer::Variable { id, class, ref path } => {
                self.trace.wrote |= class == Some(StorageClass::Output);
                let variable = &mut self.variables[id as usize];
                *variable = std::mem::replace(variable, Value::Lane(0)).with(path, value);
            }
            Pointer::Buffer { cursor, .. } | Pointer::Far { cursor, .. } => self.write(pointer, cursor, &value),
            Pointer::Handle(_) => {}
        }
    }

    fn write(&mut self, pointer: &Pointer, cursor: Cursor<'a>, value: &Value<'a>) {
        let Some(number @ Number { field, .. }) = cursor.number() else {
            self.trace.steps += value.parts().len() as u64 / 4;
            for (part, value) in (0..).map_while(|index| cursor.part(index)).zip(value.parts()) {
                if self.trace.steps < super::MAX_STEPS {
                    self.write(pointer, part, value);
                }
            }
            return;
        };
        if field.numeric == Numeric::Float && field.decode(value.bits()).as_f64().is_nan() {
            self.fault(Fault::WroteNan);
        }
        let Some((block, copy, Number { offset, .. })) = self.place(pointer, number) else { return };
        let variable = self.plan.blocks[block].variable;
        self.touch(variable, offset);
        self.trace.wrote = true;
        self.trace.stores.insert((variable, copy, offset), value.bits());
    }
}

pub(super) fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32))
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}
