//! How much the original's outputs can prove: nothing if it wrote nothing, and little if they are all the same.

use std::collections::HashMap;

use spvhone_job::Resource;

use crate::Workload;

/// With fewer values in a member, that they are equal says nothing.
const ENOUGH: u64 = 8;

/// The values of one lane of a member.
struct Column {
    /// The first that was written.
    bits: u64,
    written: u64,
    /// Whether a place with other bits has come since the last that was written.
    has_gap: bool,
}

/// What the original wrote, on one or more sets of inputs.
#[derive(Default)]
pub(crate) struct Written {
    has_nan: bool,
    has_number: bool,
    varies: bool,
    has_enough: bool,
    /// By resource, member and lane.
    firsts: HashMap<(Resource, u64, u32), u64>,
}

impl Written {
    pub fn of(workload: &Workload, outputs: &[Vec<u8>]) -> Self {
        let mut written = Self::default();
        written.add(workload, outputs);
        written
    }

    pub fn add(&mut self, workload: &Workload, outputs: &[Vec<u8>]) {
        for ((resource, layout), after) in
            workload.written().zip(outputs).filter(|((resource, _), _)| workload.is_output(*resource))
        {
            let mut before = workload.job.data(resource).to_vec();
            before.resize(after.len(), 0);
            if self.varies && self.has_number || before == *after {
                continue;
            }
            let mut columns = HashMap::<_, Column>::new();
            layout.for_each(after.len(), &mut |number| {
                if self.varies && self.has_number {
                    return;
                }
                let (field, at, key) = (number.field, number.offset as usize, (number.column, number.lane));
                let bits = field.raw(&after[at..]);
                if bits == field.raw(&before[at..]) {
                    return columns.get_mut(&key).into_iter().for_each(|column| column.has_gap |= column.bits != bits);
                }
                *if field.real(&after[at..]).is_nan() { &mut self.has_nan } else { &mut self.has_number } = true;
                let column = columns.entry(key).or_insert(Column { bits, written: 0, has_gap: false });
                column.written += 1;
                self.has_enough |= column.written >= ENOUGH;
                self.varies |= column.has_gap || *self.firsts.entry((resource, key.0, key.1)).or_insert(bits) != bits;
            });
        }
    }

    /// Says so if it left no number but NaN behind.
    pub fn emptiness(&self) -> Option<String> {
        let what = if self.has_nan { "only NaNs" } else { "nothing" };
        (!self.has_number).then(|| format!("the original wrote {what} with these inputs"))
    }

    pub fn is_constant(&self) -> bool {
        self.has_enough && !self.varies
    }
}
