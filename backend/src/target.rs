//! The thresholds that differ between targets, or that a user may set. A bound that only keeps a search short stands in
//! its pass.
//!
//! Costs are in the units of `analysis::cost`: about one scalar operation each.

use crate::{Error, Level, Options, TargetKind};

/// A threshold that [`Options::tuning`] can set.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Knob {
    /// Its name.
    pub name: &'static str,
    /// Values that are worth trying.
    pub values: &'static [u32],
}

macro_rules! thresholds {
    ($($(#[$doc:meta])* $name:ident: $by_target:expr, size $size:expr, try $values:expr;)*) => {
        /// The cost model.
        #[derive(Clone, Debug)]
        pub struct Target {
            $($(#[$doc])* pub $name: u32,)*
        }

        /// The thresholds that [`Options::tuning`] can set.
        pub fn knobs() -> &'static [Knob] {
            &[$(Knob { name: stringify!($name), values: &$values },)*]
        }

        impl Target {
            /// The thresholds of one column of the table, or those for size.
            fn column(column: Option<usize>) -> Target {
                Target { $($name: column.map_or($size, |column| $by_target[column]),)* }
            }

            fn field(&mut self, name: &str) -> Option<&mut u32> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

// The columns are generic, cpu, amd and nvidia.
thresholds! {
    /// A function with several calls is inlined if it has at most this many instructions, and the budget allows.
    inline_size: [1 << 16, 1 << 16, 1 << 16, 1 << 16], size 16, try [];
    /// A loop is unrolled fully if that leaves at most this many instructions.
    unroll_size: [200, 1200, 200, 200], size 0, try [0, 200, 1200, 4000];
    /// The same, for a loop whose unrolling turns an array into values.
    forced_unroll_size: [2000, 6000, 2000, 6000], size 0, try [0, 2000, 6000];
    /// No loop with more iterations is unrolled fully, unless a hint asks for it.
    unroll_trips: [32, 64, 32, 64], size 1, try [8, 32, 64, 128];
    /// Unless it turns an array into values, full unrolling may leave reads of at most this many registers.
    /// GPUs issue such reads together and lose occupancy; SwiftShader ran 64 in a row at 0.6 times the speed.
    unroll_loads: [32, 60, 32, 32], size 32, try [32, 1 << 16];
    /// Unless it is forced, it may leave this many barriers. SwiftShader ran 8 in a row at 0.7 times the speed.
    unroll_barriers: [0, 0, 32, 32], size 0, try [0, 32];
    /// Unrolling leaves at most this many if/else statements in a loop. The time that SwiftShader takes to compile a
    /// loop doubles with each: 16 are free, and 24 take 4 s.
    loop_diamonds: [16, 16, 1 << 16, 1 << 16], size 16, try [];
    /// How many registers a loop may need before nothing more is hoisted out of it.
    registers: [32, 256, 32, 32], size 0, try [32, 256];
    /// Out of a loop with more instructions, only work that saves much for each register is hoisted. NIR's figure.
    large_loop: [100, 1000, 100, 100], size 0, try [100, 1000];
    /// Whether to hoist what GPUs get for free: reads of push constants, lanes and addresses.
    hoist_free: [0, 1, 0, 0], size 0, try [0, 1];
    /// The most registers of one load that is hoisted out of a loop that samples. A software driver spills them round
    /// each sample, and reads a uniform faster than its spill.
    hoist_past_samples: [1 << 16, 4, 1 << 16, 1 << 16], size 1 << 16, try [];
    /// Whether equal values in different branches become one before both, even if that runs it more often.
    merge_across: [0, 0, 0, 0], size 1, try [0, 1];
    /// A loop with at most this many `continue` paths has them turned into if/else.
    continues: [4, 8, 4, 4], size 0, try [0, 8];
    /// An if whose arms cost at most this together becomes selects.
    flatten_cost: [4, 24, 4, 4], size 16, try [0, 4, 24, 64];
    /// The same, if its condition is uniform.
    flatten_uniform_cost: [2, 12, 2, 2], size 16, try [0, 12, 32];
    /// The most in a loop. There a select makes the next iteration wait for an arm that a branch may mostly skip.
    flatten_loop_cost: [1 << 16, 12, 1 << 16, 1 << 16], size 1 << 16, try [12, 64];
    /// Two jumps to one place become one if what stands between them costs less than this.
    join_cost: [0, 8, 0, 0], size 0, try [0, 8];
    /// A local array of at most this many registers is indexed by selects.
    select_array: [0, 16, 0, 0], size 0, try [0, 16, 64];
    /// Whether division by a value that a loop does not change becomes multiplication.
    divide_invariant: [1, 1, 1, 1], size 0, try [0, 1];
    /// Whether division by a uniform value does, outside loops too.
    divide_uniform: [0, 1, 0, 0], size 0, try [0, 1];
    /// A loop of at most this many instructions is copied for each side of a uniform condition.
    unswitch_size: [40, 200, 40, 40], size 0, try [0, 200];
    /// How many iterations of a counted loop one trip does.
    partial_factor: [1, 4, 1, 4], size 1, try [1, 2, 4, 8];
    /// How many iterations of a loop that only computes one trip does.
    predicated_factor: [1, 8, 1, 1], size 1, try [1, 2, 4, 8];
    /// The most that one trip of such a loop may cost: those past the exit are wasted.
    predicated_cost: [100, 250, 100, 100], size 0, try [150, 400];
    /// The most that one trip of a counted loop may cost.
    partial_cost: [100, 300, 100, 300], size 0, try [150, 300, 1000];
    /// A loop's test is moved to its end if it has fewer instructions than this.
    rotate_size: [0, 12, 0, 12], size 0, try [0, 12];
    /// Whether the module may meet SwiftShader, and so needs `seal-exits`.
    seal_exits: [1, 1, 0, 0], size 0, try [];
    /// Whether products of a counter become sums: 1 for those that differ between invocations, 2 for all.
    /// Software drivers gain nothing; AMD multiplies words at a quarter of the rate at which it adds them.
    reduce_strength: [0, 0, 1, 0], size 0, try [0, 2];
    /// Whether adjacent words of a buffer are read as one vector.
    vector_loads: [0, 1, 0, 1], size 0, try [0, 1];
    /// The bits of the widest unit in which memory is accessed in place of narrower lanes.
    unit_bits: [0, 64, 0, 0], size 0, try [0, 32, 64];
    /// The bytes of workgroup memory that the device is sure to have. Arrays grow only within that.
    workgroup_bytes: [16384, 32768, 32768, 32768], size 0, try [];
    /// The width that the device is sure to allow a workgroup. Up to that, ids are computed from subgroups.
    workgroup_width: [0, 256, 0, 0], size 0, try [0];
    /// Whether a subgroup's atomics on one address become one.
    combine_atomics: [0, 1, 0, 0], size 0, try [0, 1];
    /// Whether an invocation keeps its own slots of workgroup memory as values.
    own_slots: [0, 1, 0, 0], size 0, try [0, 1];
    /// The most that the steps of a reduction tree may cost one subgroup, which does them in place of the workgroup.
    tree_cost: [1000, 2000, 1000, 1000], size 0, try [0];
    /// Whether workgroup memory that only subgroups exchange through becomes shuffles.
    shuffles: [0, 1, 0, 0], size 0, try [0, 1];
    /// How many banks workgroup memory has. Arrays are padded so that neighbours use different ones.
    banks: [32, 0, 32, 32], size 0, try [0, 32];
    /// Whether sums of products of bytes become dot products.
    dot_products: [1, 1, 1, 1], size 1, try [0, 1];
    /// A loop that costs this much, and whose count is a uniform, is marked DontUnroll for lavapipe 22.3. Zero marks none.
    pinned_cost: [96, 64, 0, 0], size 0, try [];
    /// The work of how many workgroups along x one does, if their count is known and a multiple of that.
    coarsen_x: [1, 1, 1, 1], size 1, try [1, 2, 4];
    /// The same along y, if not along x.
    coarsen_y: [1, 1, 1, 1], size 1, try [1, 2, 4];
    /// The same along z, if along no other.
    coarsen_z: [1, 1, 1, 1], size 1, try [1, 2, 4];
}

impl Target {
    pub fn new(options: &Options) -> Result<Target, Error> {
        let column = match options.target {
            TargetKind::Generic => 0,
            TargetKind::Cpu | TargetKind::SwiftShader => 1,
            TargetKind::Amd => 2,
            TargetKind::Nvidia => 3,
        };
        let mut target = Target::column((options.level != Level::Size).then_some(column));
        if options.target == TargetKind::SwiftShader {
            // It runs the body of every loop at least once, also that of a second loop which has nothing to do.
            target.partial_factor = 1;
        }
        for (name, value) in &options.tuning {
            let Some(field) = target.field(name) else {
                let names: Vec<_> = knobs().iter().map(|knob| knob.name).collect();
                return Err(Error::Usage(format!("there is no threshold \"{name}\"; there are {}", names.join(", "))));
            };
            *field = (*value).min(1 << 16);
        }
        Ok(target)
    }
}
