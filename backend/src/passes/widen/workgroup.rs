//! Gives an array in workgroup memory elements of whole units. A narrow element gets a word to itself.
//!
//! Every store must write a whole element. A read of one lane then races with nothing more if it reads the others too.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::StorageClass;

use super::{Means, bits};
use crate::analysis::{array_nest, workgroup_bytes};
use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, Module, Shape, Ty};
use crate::pass::Context;

pub fn widen(m: &mut Module, cx: &mut Context, means: &Means) -> bool {
    let variables: Vec<_> = m.workgroup_variables().collect();
    if variables.is_empty() {
        return false;
    }
    let mut room =
        workgroup_bytes(m).and_then(|taken| u64::from(cx.target.workgroup_bytes).checked_sub(taken)).unwrap_or(0);
    let (accesses, mut replaced) = (accesses(m, means), FxHashSet::default());
    for variable in variables {
        let (arrays, element) = array_nest(m, m.pointee(variable));
        let (Some(Some(own)), Some(shape)) = (accesses.get(&variable), m.shape(element)) else { continue };
        let (width, size) = (shape.scalar.width(), shape.lanes as u32 * shape.scalar.width() / 8);
        let unit = if size % 8 == 0 { means.widest } else { 4 };
        let is_plain = m.arg_count(variable) == 0
            && !m.is_decorated(variable)
            && !arrays.iter().any(|&array| m.is_decorated(array.node()));
        if !is_plain || !matches!(width, 8 | 16 | 32) || width == 8 * unit || shape.lanes > 4 {
            continue;
        }
        if size < 4 {
            let count = arrays.iter().try_fold(1u64, |count, &array| count.checked_mul(m.length(array)?));
            let growth = count.and_then(|count| count.checked_mul(u64::from(4 - size)));
            let Some(left) = growth.and_then(|growth| room.checked_sub(growth)) else { continue };
            room = left;
        }
        let ty = bits::unit_type(m, unit);
        let ty = m.vector_type(ty, size.div_ceil(unit) as usize);
        let ty = arrays
            .iter()
            .rfold(ty.node(), |ty, &array| m.declare(Op::TypeArray, Ty::NONE, &[ty, m.arg(array, 1)], &[]));
        let wide = m.declare_beside(variable, ty);
        m[wide].name = m[variable].name;
        own.iter().for_each(|&access| rewrite(m, access, wide, arrays.len(), shape));
        replaced.insert(variable);
    }
    m.remove_accessed_variables(&replaced)
}

/// For each variable its loads and stores, unless it has a use that cannot be rewritten.
fn accesses(m: &Module, means: &Means) -> FxHashMap<Id, Option<Vec<Id>>> {
    let mut found = FxHashMap::<Id, Option<Vec<Id>>>::default();
    for inst in m.find(|inst| !m.op(inst).is_access_chain()) {
        for (place, pointer) in
            m.args(inst).enumerate().filter(|&(_, arg)| m.class_of(arg) == Some(StorageClass::Workgroup))
        {
            let (root, path, is_load) = (m.root(pointer), m.path(pointer), m.op(inst) == Op::Load);
            let (depth, value) = (array_nest(m, m.pointee(root)).0.len(), if is_load { inst } else { m.arg(inst, 1) });
            let is_lane = || {
                path.len() == depth + 1
                    && m.int(path[depth]) < m.length(array_nest(m, m.pointee(root)).1)
                    && m.int(path[depth]).is_some()
            };
            let fits = place == 0
                && (is_load || m.op(inst) == Op::Store)
                && (path.len() == depth || is_load && is_lane())
                && m.lits(inst).is_empty()
                && !m.has(value, Flags::OTHER)
                && means.can_rebuild(m, inst, value);
            let own = found.entry(root).or_insert_with(|| Some(Vec::new()));
            if fits { own.iter_mut().for_each(|own| own.push(inst)) } else { *own = None }
        }
    }
    found
}

fn rewrite(m: &mut Module, access: Id, wide: Id, depth: usize, shape: Shape) {
    let (path, mut build) = (m.path(m.arg(access, 0)), m.before(access));
    let pointer = build.chain(wide, &path[..depth]);
    let (ty, size) = (build.m.pointee(pointer), shape.scalar.width() / 8);
    let (units, unit_words) =
        (build.m.length(ty).unwrap_or(1) as u32, build.m.registers(build.m.lane_type(ty)) as usize);
    if build.m.op(access) == Op::Store {
        let value = build.m.arg(access, 1);
        let units: Ids =
            bits::to_words(&mut build, value).chunks(unit_words).map(|words| bits::unit(&mut build, words)).collect();
        let value = bits::vector(&mut build, &units);
        build.store(pointer, value);
        m.remove(access);
        return;
    }
    let (element, mut words) = (build.load(pointer), Ids::new());
    for index in 0..units {
        let unit = if units == 1 { element } else { build.extract(element, index) };
        words.extend(bits::words(&mut build, unit));
    }
    let lanes = path
        .get(depth)
        .and_then(|&lane| build.m.int(lane))
        .map_or(0..shape.lanes as u32, |lane| lane as u32..lane as u32 + 1);
    let lanes: SmallVec<[_; 4]> = lanes.map(|lane| (words[(lane * size / 4) as usize], lane * size % 4)).collect();
    let ty = build.m.ty(access);
    let value = bits::value(&mut build, ty, &lanes);
    m.replace_alone(access, value);
}
