//! The optimizer's options: drawn at random, and made plainer.

use std::mem::take;

use spvhone_backend::{Level, Options, TargetKind};
use spvhone_job::{Command, Job, Requirement, integer};

use crate::{Dice, generate};

/// A seed's options for a [generated](generate::program) job. The job is given what their promises need.
pub fn options_for(job: &mut Job, seed: u64) -> Options {
    let (mut dice, mut options, names) = (Dice(!seed), Options::default(), spvhone_backend::pass_names());
    options.strict = true;
    // The cost model for software drivers lets the most passes fire.
    let targets = [(2, TargetKind::Generic), (5, TargetKind::Cpu), (2, TargetKind::Amd), (1, TargetKind::Nvidia)];
    options.target = dice.weighted(&targets);
    options.level = dice.weighted(&[(7, Level::Speed), (1, Level::Size)]);
    options.opengl_safe_loops = dice.chance(5);
    let (kind, count) = (dice.below(10), 1 + dice.below(2 * names.len() as u32 + 1));
    let mut some_passes = |count| (0..count).filter_map(|_| dice.any(&names)).map(String::from).collect();
    match kind {
        0..=2 => options.passes = Some(some_passes(count)),
        3 | 4 => options.without = some_passes(1 + count % 3),
        _ => {}
    }
    if dice.chance(30) {
        let knobs = spvhone_backend::knobs().iter();
        let setting =
            |knob: &spvhone_backend::Knob| Some((knob.name.into(), dice.any(knob.values).filter(|_| dice.chance(40))?));
        options.tuning = knobs.filter_map(setting).collect();
    }
    // Generated loops are small, and a target that lets the most passes fire pads nothing.
    let rare = [("pinned_cost", 4), ("banks", 32)].into_iter().filter(|_| Dice(seed.rotate_left(16)).chance(30));
    options.tuning.extend(rare.map(|(name, value)| (name.into(), value)));
    if dice.chance(30) {
        promise(job, &mut options, &mut dice);
    }
    if dice.chance(if generate::is_team(seed) { 80 } else { 30 }) {
        describe_dispatch(job, &mut options, &mut dice);
    }
    options
}

/// Says some of what a layer could see of a generated job.
fn describe_dispatch(job: &Job, options: &mut Options, dice: &mut Dice) {
    let bindings = &job.pipelines[0].bindings;
    if let (Command::Dispatch { groups, .. }, true) = (&job.commands[0], dice.chance(70)) {
        options.groups = Some(*groups);
        let axis = dice.pick(&["coarsen_x", "coarsen_x", "coarsen_y", "coarsen_z"]);
        options.tuning.extend(dice.chance(60).then(|| (axis.into(), dice.pick(&[2, 2, 3, 4]))));
    }
    for binding in bindings {
        let (slot, is_apart) = (
            [binding.set, binding.binding],
            bindings.iter().filter(|own| own.descriptors == binding.descriptors).count() == 1,
        );
        options.apart.extend((is_apart && dice.chance(80)).then_some(slot));
        let bytes = job.buffers[binding.binding as usize].data.len() as u32;
        options.buffer_lengths.extend(dice.chance(30).then_some((slot, bytes)));
    }
    options.assume_whole_buffers = job.buffers.iter().all(|buffer| buffer.data.len() % 8 == 0) && dice.chance(80);
}

/// Lets most seeds' options use what a device has: 64-bit integers, dot products, and subgroups that are always of one size.
pub fn use_device(
    options: &mut Options,
    seed: u64,
    [has_int64, has_dot_product]: [bool; 2],
    subgroup_size: Option<u32>,
) {
    let mut dice = Dice(seed.rotate_left(32));
    options.assume_int64 = has_int64 && dice.chance(70);
    options.subgroup_size = subgroup_size.filter(|_| dice.chance(70));
    options.assume_dot_product = has_dot_product && dice.chance(70);
}

/// Makes some of the promises that are true of a generated job.
fn promise(job: &mut Job, options: &mut Options, dice: &mut Dice) {
    let pipeline = &job.pipelines[0];
    let word = |bytes: &[u8]| integer::from_le_bytes(bytes).to_string();
    let pushed = generate::PUSH_NAMES.iter().zip(pipeline.push_constants.chunks(4));
    options.push_constants =
        pushed.filter(|_| dice.chance(25)).map(|(&name, bytes)| (name.into(), word(bytes))).collect();
    let specialized = pipeline.stages[0].specialization.iter();
    options.spec_constants = specialized.filter(|_| dice.chance(40)).map(|(id, bytes)| (*id, word(bytes))).collect();
    let overlaps = pipeline.bindings.windows(2).any(|pair| pair[0].descriptors == pair[1].descriptors);
    options.assume_no_alias = !overlaps && dice.chance(70);
    // The floats of these programs are exact in any order.
    options.fast_math = dice.chance(50);
    options.assume_robust_access = dice.chance(40);
    if options.assume_robust_access {
        job.requirements.push(Requirement::Feature("robustBufferAccess".into()));
    }
}

/// The options with one promise, threshold or named pass less, in each way.
pub fn plainer(options: &Options) -> Vec<Options> {
    fn remove<T>(list: &mut Vec<T>, index: usize) -> bool {
        (index < list.len()).then(|| list.remove(index)).is_some()
    }
    let removals: [fn(&mut Options, usize) -> bool; 16] = [
        |options, index| remove(&mut options.apart, index),
        |options, index| remove(&mut options.buffer_lengths, index),
        |options, index| index == 0 && take(&mut options.groups).is_some(),
        |options, index| index == 0 && take(&mut options.subgroup_size).is_some(),
        |options, index| index == 0 && take(&mut options.assume_whole_buffers),
        |options, index| index == 0 && take(&mut options.assume_int64),
        |options, index| index == 0 && take(&mut options.assume_dot_product),
        |options, index| remove(&mut options.push_constants, index),
        |options, index| remove(&mut options.spec_constants, index),
        |options, index| remove(&mut options.tuning, index),
        |options, index| remove(&mut options.without, index),
        |options, index| options.passes.as_mut().is_some_and(|passes| passes.len() > 1 && remove(passes, index)),
        |options, index| index == 0 && take(&mut options.fast_math),
        |options, index| index == 0 && take(&mut options.assume_no_alias),
        |options, index| index == 0 && take(&mut options.assume_robust_access),
        |options, index| index == 0 && take(&mut options.opengl_safe_loops),
    ];
    let without = |removal: fn(&mut Options, usize) -> bool, index| {
        let mut plainer = options.clone();
        removal(&mut plainer, index).then_some(plainer)
    };
    removals.into_iter().flat_map(|removal| (0..).map_while(move |index| without(removal, index))).collect()
}
