//! Memory that is reached through device addresses.
//!
//! An address is a number until something is read or written through it. Its type then says where the numbers lie, which
//! need not be the type that the buffer was filled as.

use std::rc::Rc;

use spirv::Op;

use super::memory::{Pointer, is_atomic};
use super::program::Instruction;
use super::{Fault, Machine, Value};
use crate::inputs::leaf::locate;
use crate::layout::{Cursor, Number};

impl<'a> Machine<'a> {
    /// What an instruction's first operand points to, if it is a device address and the instruction follows it.
    pub(super) fn far_pointer(&self, &Instruction { op, args, .. }: &Instruction) -> Option<Rc<Pointer<'a>>> {
        use Op::*;
        let is_chain = matches!(op, AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain);
        let is_access = matches!(op, Load | Store | CopyMemory | CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR);
        let first = *args.first().filter(|_| is_chain || is_access || is_atomic(op))?;
        let pointee = self.plan.interface.pointees.get(self.program.types.get(first as usize)?)?;
        let (mut address, cursor) = match self.value(first) {
            Value::Pointer(pointer) if let Pointer::Far { address, cursor } = *pointer => (address, cursor),
            value => (value.bits(), Cursor::new(&pointee.ty)),
        };
        if matches!(op, PtrAccessChain | InBoundsPtrAccessChain) {
            address = address.wrapping_add_signed(self.signed(*args.get(1)?).wrapping_mul(pointee.stride.into()));
        }
        Some(Rc::new(Pointer::Far { address, cursor }))
    }

    /// The block and the buffer that hold a number, and the number as that block has it.
    pub(super) fn far_number(&mut self, address: u64, number: Number) -> Option<(usize, u32, Number)> {
        let blocks = &self.plan.blocks;
        let exists =
            |&(block, copy, _): &_| blocks.get::<usize>(block).is_some_and(|b| b.is_target() && b.copies > copy);
        let Some((index, copy, offset)) = locate(address.wrapping_add(number.offset)).filter(exists) else {
            self.fault(Fault::WildAddress);
            return None;
        };
        let (block, end) = (&blocks[index], offset + i64::from(number.field.bits / 8));
        let element = block.runtime_array().map(|(start, stride)| (end - 1 - start as i64).div_euclid(stride as i64));
        if offset < 0 || end as u64 > block.size_with(block.length.unwrap_or(1 << 31)) {
            self.fault(Fault::PastBuffer(index, element.unwrap_or(offset)));
            return None;
        }
        self.trace.lengths[index] = self.trace.lengths[index].max(element.map_or(0, |last| last + 1).max(0) as u64);
        let own = Cursor::new(&block.ty).number_at(offset as u64).filter(|own| own.field.bits == number.field.bits);
        self.trace.guessed |= own.is_none();
        Some((index, copy, own.unwrap_or(Number { offset: offset as u64, column: u64::MAX, ..number })))
    }
}
