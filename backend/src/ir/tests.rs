//! Removing an instruction with what dies with it, finding equal ones, and compacting.

use spirv::StorageClass;

use super::{Id, Module, Numbering, Ty, compact, is_sparse, verify};
use crate::grammar::Op;

/// A function of an integer `x` and a pointer to one, with nothing but its return.
struct Function {
    m: Module,
    body: Id,
    end: Id,
    x: Id,
    pointer: Id,
}

impl Function {
    fn new() -> Function {
        let mut m = Module::new(0x1_0300, 0, &[]);
        let (void, uint) = (m.intern_type(Op::TypeVoid, &[], &[]), m.uint_type());
        let to_uint = m.pointer_type(StorageClass::Workgroup, uint);
        let (function, end) = (m.create(Op::Function, void, &[], &[0]), m.create(Op::Return, Ty::NONE, &[], &[]));
        let body = m.add_region(function);
        m.functions.push(function);
        m.append(body, end);
        let (x, pointer) = (m.add_param(body, uint), m.add_param(body, to_uint));
        Function { m, body, end, x, pointer }
    }

    fn add(&mut self, a: Id, b: Id) -> Id {
        self.m.before(self.end).binary(Op::IAdd, a, b)
    }

    fn store(&mut self, value: Id) -> Id {
        self.m.before(self.end).store(self.pointer, value)
    }

    /// The instructions that are left in a region. The verifier also checks each count of uses.
    fn left(&self, region: Id) -> Vec<Id> {
        assert_eq!(verify(&self.m), Ok(()));
        self.m.insts(region).collect()
    }
}

#[test]
fn an_operand_that_is_used_elsewhere_stays() {
    let mut f = Function::new();
    let shared = f.add(f.x, f.x);
    let own = f.add(shared, f.x);
    let [first, second] = [f.store(own), f.store(shared)];
    assert_eq!(f.m.remove_with_operands(first), second);
    assert_eq!(f.left(f.body), [shared, second, f.end]);
}

#[test]
fn an_operand_that_is_used_twice_goes_once() {
    let mut f = Function::new();
    let double = f.add(f.x, f.x);
    let quadruple = f.add(double, double);
    assert_eq!(f.m.remove_with_operands(quadruple), f.end);
    assert_eq!((f.left(f.body), f.m.uses(f.x)), (vec![f.end], 0));
}

#[test]
fn the_cursor_is_valid_in_a_region_that_empties() {
    let mut f = Function::new();
    let outside = f.add(f.x, f.x);
    let condition = f.m.before(f.end).compare(Op::ULessThan, f.x, f.x);
    let (branch, [end, _]) = f.m.before(f.end).empty_branch(condition);
    let mut build = f.m.before(end);
    let inside = build.binary(Op::IMul, outside, f.x);
    let store = build.store(f.pointer, inside);
    assert_eq!(f.m.remove_with_operands(store), end);
    assert_eq!((f.left(f.m.parent(end)), f.left(f.body)), (vec![end], vec![condition, branch, f.end]));

    assert_eq!(f.m.remove_with_operands(branch), f.end);
    assert_eq!(f.left(f.body), [f.end]);
    assert_eq!(f.m.remove_with_operands(f.end), Id::NONE);
    assert_eq!([f.m.first(f.body), f.m.terminator(f.body)], [Id::NONE; 2]);
}

#[test]
fn an_operand_with_an_effect_stays_with_its_own_operands() {
    let mut f = Function::new();
    let (amount, uint, workgroup, relaxed) = (f.add(f.x, f.x), f.m.uint_type(), f.m.uint(2), f.m.uint(0));
    let mut build = f.m.before(f.end);
    let atomic = build.op(Op::AtomicIAdd, uint, &[f.pointer, workgroup, relaxed, amount]);
    let volatile = build.with_lits(Op::Load, uint, &[f.pointer], &[spirv::MemoryAccess::VOLATILE.bits()]);
    let plain = build.load(f.pointer);
    let part = f.add(atomic, volatile);
    let sum = f.add(part, plain);
    assert_eq!(f.m.remove_with_operands(sum), f.end);
    assert_eq!(f.left(f.body), [amount, atomic, volatile, f.end]);
}

#[test]
fn a_chain_of_a_hundred_thousand_goes_without_recursion() {
    let work = || {
        let mut f = Function::new();
        let last = (0..100_000).fold(f.x, |value, _| f.add(value, f.x));
        assert_eq!(f.m.remove_with_operands(last), f.end);
        assert_eq!(f.left(f.body), [f.end]);
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}

/// A collision silently loses a reuse.
#[test]
fn values_with_neighbouring_operands_have_different_hashes() {
    let mut m = Module::new(0x1_0000, 0, &[]);
    let (ty, mut hashes) = (m.uint_type(), std::collections::HashSet::new());
    let constants: Vec<Id> = (0..48).map(|value| m.uint(value)).collect();
    for (index, &a) in constants.iter().enumerate() {
        for &b in &constants[..index] {
            let forms =
                [(Op::IAdd, [a, b]), (Op::IAdd, [b, a]), (Op::IMul, [a, b]), (Op::ISub, [a, b]), (Op::ISub, [b, a])];
            let [sum, swapped, others @ ..] =
                forms.map(|(op, args)| m.create(op, ty, &args, &[])).map(|id| m.value_hash(id));
            assert_eq!(sum, swapped);
            assert!(others.into_iter().chain([sum]).all(|hash| hashes.insert(hash)));
        }
    }
}

#[test]
fn an_equal_value_is_found_whether_or_not_it_was_the_first_to_use_its_operand() {
    let mut f = Function::new();
    let (y, mut numbering) = (f.add(f.x, f.x), Numbering::new(&f.m));
    let others: Vec<Id> = [f.x].into_iter().chain((0..100).map(|value| f.m.uint(value))).collect();
    let sums: Vec<[Id; 3]> = others.into_iter().map(|k| [f.add(y, k), f.add(k, y), f.add(y, k)]).collect();
    for &[first, ..] in &sums {
        assert_eq!(numbering.equal(&f.m, first, |_| true), None);
    }
    for &[first, swapped, last] in &sums {
        assert_eq!(numbering.equal(&f.m, swapped, |_| true), Some(first));
        assert_eq!(numbering.equal(&f.m, swapped, |_| false), None);
        assert_eq!(numbering.equal(&f.m, last, |_| true), Some(swapped));
    }
}

#[test]
fn only_a_large_module_with_many_dead_nodes_is_compacted_and_it_keeps_its_code_and_size() {
    let with = |live: usize, dead: usize| {
        let mut f = Function::new();
        for _ in 0..dead {
            let sum = f.add(f.x, f.x);
            f.m.remove(sum);
        }
        (0..live).for_each(|_| _ = f.store(f.x));
        let yes = f.m.boolean(true);
        let (branch, _) = f.m.before(f.end).empty_branch(yes);
        (f, branch)
    };
    assert!(!is_sparse(&with(10, 1000).0.m) && !is_sparse(&with(70_000, 1000).0.m));
    let (mut f, branch) = with(10, 70_000);
    let before = (super::print(&f.m), f.m.size(), f.m.node_count() - 70_000);
    assert!(is_sparse(&f.m));
    let moved = compact(&mut f.m)[branch];
    assert!(moved < branch && f.left(f.body).ends_with(&[moved, f.end]) && !is_sparse(&f.m));
    assert_eq!((super::print(&f.m), f.m.size(), f.m.node_count()), before);
}
