//! Adding to what a module declares and asks of the device.

use spirv::{BuiltIn, Capability, Decoration as Kind, Scope, StorageClass};

use crate::grammar::Op;
use crate::ir::{Directive, Edit, Flags, Id, Ids, Lits, Module, Ty, encode_string};

/// The first version with subgroup operations.
const SPIRV_1_3: u32 = 0x1_0300;

impl Module {
    /// Only for what the caller has promised that the device has.
    pub fn add_capability(&mut self, capability: Capability) {
        if let Err(place) = self.capabilities.binary_search(&(capability as u32)) {
            self.capabilities.insert(place, capability as u32);
            let lits = self.words.add(&[capability as u32]);
            self.directives.push(Directive { op: Op::Capability, ids: Ids::new(), lits });
        }
    }

    /// The same for an extension.
    pub fn add_extension(&mut self, name: &str) {
        let name = encode_string(name);
        if !self.directives.iter().any(|found| found.op == Op::Extension && self.words[found.lits] == name[..]) {
            let lits = self.words.add(&name);
            self.directives.push(Directive { op: Op::Extension, ids: Ids::new(), lits });
        }
    }

    /// Declares what a kind of subgroup operation needs, and returns the scope that it takes.
    pub fn use_subgroups(&mut self, kind: Capability) -> Id {
        self.version = self.version.max(SPIRV_1_3);
        [Capability::GroupNonUniform, kind].into_iter().for_each(|capability| self.add_capability(capability));
        self.uint(Scope::Subgroup as u32)
    }

    /// A global that is not merged with equal ones.
    pub fn declare(&mut self, op: Op, ty: Ty, args: &[Id], lits: &[u32]) -> Id {
        let id = self.create(op, ty, args, lits);
        self.add_global(id);
        id
    }

    /// A variable of another type, in the same storage class and the same interfaces as `model`.
    pub fn declare_beside(&mut self, model: Id, ty: Id) -> Id {
        let class = Lits::from_slice(self.lits(model));
        let pointer = self.intern_type(Op::TypePointer, &[ty], &class);
        let variable = self.declare(Op::Variable, pointer, &[], &class);
        self.inherit(variable, model, Edit::Replace);
        self.retain_decorations(variable, |decoration| decoration.kind() != Some(Kind::LinkageAttributes));
        self[variable].flags = self[model].flags;
        let lists_model =
            self.directives.iter_mut().filter(|found| found.op == Op::EntryPoint && found.ids.contains(&model));
        lists_model.for_each(|entry_point| entry_point.ids.push(variable));
        variable
    }

    /// Declares `buffer { element v[]; }` on the binding of a storage buffer, read-only if that is.
    pub fn declare_view(&mut self, buffer: Id, element: Ty) -> Id {
        let array = self.declare(Op::TypeRuntimeArray, Ty::NONE, &[element.node()], &[]);
        self.decorate(array, Op::Decorate, &[Kind::ArrayStride as u32, 4 * self.registers(element)]);
        let block = self.declare(Op::TypeStruct, Ty::NONE, &[array], &[]);
        let kind = if self.has(self.pointee(buffer), Flags::BUFFER_BLOCK) { Kind::BufferBlock } else { Kind::Block };
        self.decorate(block, Op::Decorate, &[kind as u32]);
        self.decorate(block, Op::MemberDecorate, &[0, Kind::Offset as u32, 0]);
        if self[buffer].flags.contains(Flags::NON_WRITABLE) {
            self.decorate(block, Op::MemberDecorate, &[0, Kind::NonWritable as u32]);
        } else {
            // What is written through one must be seen through the other.
            for marked in [buffer, self.pointee(buffer).node()] {
                self.retain_decorations(marked, |decoration| decoration.kind() != Some(Kind::Restrict));
            }
            self.decorate(buffer, Op::Decorate, &[Kind::Aliased as u32]);
            self[buffer].flags = self[buffer].flags.difference(Flags::RESTRICT) | Flags::ALIASED;
        }
        self.declare_beside(buffer, block)
    }

    /// The input variable for a built-in, in the interface of every entry point.
    pub fn built_in_variable(&mut self, kind: BuiltIn, ty: Ty) -> Id {
        let is_it =
            |&id: &Id| self.op(id) == Op::Variable && self.decoration(id, None, Kind::BuiltIn) == Some(kind as u32);
        let variable = self.globals.iter().copied().find(is_it).unwrap_or_else(|| {
            let pointer = self.pointer_type(StorageClass::Input, ty);
            let variable = self.declare(Op::Variable, pointer, &[], &[StorageClass::Input as u32]);
            self.decorate(variable, Op::Decorate, &[Kind::BuiltIn as u32, kind as u32]);
            variable
        });
        let lacks_it =
            self.directives.iter_mut().filter(|found| found.op == Op::EntryPoint && !found.ids.contains(&variable));
        lacks_it.for_each(|entry_point| entry_point.ids.push(variable));
        variable
    }
}
