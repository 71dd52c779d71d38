//! Known answers, from `.npy` files.

use spvhone_job::{Job, Resource};

use super::binding_names;
use super::fill::convert;
use super::flags::{Description, find};
use super::npy::Array;
use super::plan::Plan;
use crate::Error;
use crate::file::read_input;
use crate::layout::{Cursor, Layout};

/// What one buffer or image should hold after the run.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub resource: Resource,
    /// From this byte on.
    pub start: usize,
    pub bytes: Vec<u8>,
}

/// Calls `then` with the file that a flag names.
fn with_array<T>(expected: &Description, then: impl FnOnce(&Array) -> Result<T, String>) -> Result<T, Error> {
    let wrong = |cause| Error::Input(format!("--expect {}: {cause}", expected.name));
    let path = expected.file.as_ref().ok_or_else(|| wrong("write NAME=FILE.npy".into()))?;
    read_input(path)
        .and_then(|bytes| then(&Array::decode(&bytes)?))
        .map_err(|cause| wrong(format!("{}: {cause}", path.display())))
}

/// Gives a buffer whose length is open that of its answer.
pub(super) fn set_lengths(plan: &mut Plan, expected: &[Description]) -> Result<(), Error> {
    for expected in expected {
        let found = find("buffer", &expected.name, &plan.blocks, |block| block.names.clone());
        if let Ok(block) = found.map(|index| &mut plan.blocks[index])
            && let Some((start, _)) = block.runtime_array().filter(|_| block.length.is_none())
        {
            let mut each = 0;
            Cursor::new(&block.ty)
                .for_each(block.size_with(1), &mut |number| each += u64::from(number.offset >= start));
            (block.length, block.described) =
                (Some(with_array(expected, |array| Ok(array.len()))?.div_ceil(each.max(1)).max(1)), true);
        }
    }
    Ok(())
}

pub(super) fn answers(
    plan: &Plan,
    job: &Job,
    layouts: &[(Resource, Layout)],
    expected: &[Description],
) -> Result<Vec<Answer>, Error> {
    let written = job.written();
    let block = |resource| plan.blocks.iter().find(|block| block.names[0] == job.name(resource));
    let names = |&resource: &Resource| {
        let texture = plan.textures.iter().find(|(_, image)| image.name == job.name(resource));
        let known =
            block(resource).map(|block| block.names.clone()).or(texture.map(|(own, _)| binding_names(&own.binding)));
        known.unwrap_or_else(|| vec![job.name(resource).into()])
    };
    let answer = |expected: &Description| {
        let resource = written[find("output", &expected.name, &written, names)?];
        let layout =
            layouts.iter().find(|own| own.0 == resource).map_or_else(|| Layout::of(job, resource), |own| own.1.clone());
        let size = if let Resource::Image(index) = resource {
            job.images[index].byte_size() as usize
        } else {
            job.data(resource).len()
        };
        let start = block(resource).and_then(|block| block.runtime_array()).map_or(0, |(start, _)| start);
        with_array(expected, |array| {
            let (mut bytes, mut values, mut count, mut problem) = (vec![0; size], array.values(), 0, None);
            layout.for_each(size, &mut |number| {
                count += u64::from(number.offset >= start);
                let Some(value) = (number.offset >= start).then(|| values.next()).flatten() else { return };
                let (field, at) = (number.field, &mut bytes[number.offset as usize..]);
                match convert(value, field) {
                    // A normalized channel is given as the shader sees it, or as the integer that is stored.
                    _ if field.channel.is_some() && matches!(value, spvhone_job::Value::Float(_)) => {
                        field.set_real(at, value.as_f64())
                    }
                    Ok(value) => field.set_raw(at, field.encode(value)),
                    Err(cause) => _ = problem.get_or_insert(format!("number {}: {cause}", count - 1)),
                }
            });
            let misfit =
                (count != array.len()).then(|| format!("it has {} numbers, and the output has {count}", array.len()));
            misfit.or(problem).map_or(Ok(Answer { resource, start: start as usize, bytes }), Err)
        })
    };
    expected.iter().map(answer).collect()
}
