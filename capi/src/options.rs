//! What a call asks for.

use std::ffi::{c_char, c_void};

use spvhone_backend::{Error, Level, Options};

use crate::raw::{slice, text};

/// Optimize for size, as -Os does.
pub const SPVHONE_FOR_SIZE: u32 = 1 << 0;
/// Fail where the input would otherwise come back unchanged with a warning.
pub const SPVHONE_STRICT: u32 = 1 << 1;
/// Allow float rewrites that change rounding, and that ignore NaN, infinity and the sign of zero.
pub const SPVHONE_FAST_MATH: u32 = 1 << 2;
/// Remove names, lines and debug information.
pub const SPVHONE_STRIP_DEBUG: u32 = 1 << 3;
/// Remove the descriptor bindings that no code uses.
pub const SPVHONE_REMOVE_UNUSED_BINDINGS: u32 = 1 << 4;
/// Fix the specialization constants that are not given at their defaults.
pub const SPVHONE_FREEZE_SPEC_CONSTANTS: u32 = 1 << 5;
/// A promise: no two bindings overlap in memory.
pub const SPVHONE_ASSUME_NO_ALIAS: u32 = 1 << 6;
/// A promise: robustBufferAccess is enabled.
pub const SPVHONE_ASSUME_ROBUST_ACCESS: u32 = 1 << 7;
/// A promise: shaderInt64 is enabled.
pub const SPVHONE_ASSUME_INT64: u32 = 1 << 8;
/// A promise: shaderIntegerDotProduct is enabled.
pub const SPVHONE_ASSUME_DOT_PRODUCT: u32 = 1 << 9;

const ALL_FLAGS: u32 = 2 * SPVHONE_ASSUME_DOT_PRODUCT - 1;

/// Laid out as VkSpecializationMapEntry.
#[repr(C)]
pub struct SpvhoneSpecializationEntry {
    /// The constant's id.
    pub constant_id: u32,
    /// Where its bytes start in the data.
    pub offset: u32,
    /// How many they are.
    pub size: usize,
}

/// Laid out as VkSpecializationInfo, so that a pointer to that can be cast.
#[repr(C)]
pub struct SpvhoneSpecialization {
    /// How many entries there are.
    pub entry_count: u32,
    /// The entries.
    pub entries: *const SpvhoneSpecializationEntry,
    /// The bytes of the data.
    pub data_size: usize,
    /// The values.
    pub data: *const c_void,
}

/// Start from `SpvhoneOptions options = {sizeof options};`, as zero is the default of every other field.
#[repr(C)]
pub struct SpvhoneOptions {
    /// The size of this structure, to whose end later versions may add fields.
    pub size: usize,
    /// Any of the SPVHONE_ flags.
    pub flags: u32,
    /// A promise: a compute shader's subgroups have this size, and Vulkan 1.1's subgroup operations.
    pub subgroup_size: u32,
    /// The cost model: "generic" (the default), "cpu", "amd", "nvidia" or "swiftshader".
    pub target: *const c_char,
    /// The only entry point to keep.
    pub entry_point: *const c_char,
    /// The constants to fix.
    pub specialization: *const SpvhoneSpecialization,
    /// A promise: the push constants have these bytes, from `push_offset` on.
    pub push_constants: *const c_void,
    /// Where those start.
    pub push_offset: u32,
    /// How many they are.
    pub push_size: u32,
}

/// # Safety
/// The pointer is null, or the structure and all that it points to are as the header says.
pub(crate) unsafe fn read(given: *const SpvhoneOptions) -> Result<Options, Error> {
    let (mut options, usage) = (Options::default(), |cause: String| Err(Error::Usage(cause)));
    if given.is_null() {
        return Ok(options);
    }
    // SAFETY: by the contract above. The size is read before the rest.
    unsafe {
        let size = slice(given.cast::<usize>(), 1, "options")?[0];
        if size != size_of::<SpvhoneOptions>() {
            return usage(format!("options.size is {size}, and this library takes {}", size_of::<SpvhoneOptions>()));
        }
        let given = &*given;
        if given.flags > ALL_FLAGS {
            return usage(format!("options.flags has unknown bits: {:#x}", given.flags & !ALL_FLAGS));
        }
        set_flags(&mut options, given.flags);
        options.subgroup_size = Some(given.subgroup_size).filter(|&size| size > 0);
        options.target = text(given.target).map_or(Ok(options.target), |name| name.parse()).map_err(Error::Usage)?;
        options.entry_point = text(given.entry_point);
        let pushed = slice(given.push_constants.cast::<u8>(), given.push_size as usize, "push_constants")?;
        options.push_bytes.extend((!pushed.is_empty()).then(|| (given.push_offset, pushed.into())));
        for all in slice(given.specialization, usize::from(!given.specialization.is_null()), "specialization")? {
            let data = slice(all.data.cast::<u8>(), all.data_size, "data")?;
            for entry in slice(all.entries, all.entry_count as usize, "entries")? {
                let Some(bytes) = data.get(entry.offset as usize..).and_then(|rest| rest.get(..entry.size)) else {
                    return usage(format!("the value of constant {} lies outside the data", entry.constant_id));
                };
                options.spec_bytes.push((entry.constant_id, bytes.into()));
            }
        }
    }
    Ok(options)
}

fn set_flags(options: &mut Options, flags: u32) {
    let has = |flag| flags & flag != 0;
    options.level = if has(SPVHONE_FOR_SIZE) { Level::Size } else { Level::Speed };
    options.strict = has(SPVHONE_STRICT);
    options.fast_math = has(SPVHONE_FAST_MATH);
    options.strip_debug = has(SPVHONE_STRIP_DEBUG);
    options.remove_unused_bindings = has(SPVHONE_REMOVE_UNUSED_BINDINGS);
    options.freeze_spec_constants = has(SPVHONE_FREEZE_SPEC_CONSTANTS);
    options.assume_no_alias = has(SPVHONE_ASSUME_NO_ALIAS);
    options.assume_robust_access = has(SPVHONE_ASSUME_ROBUST_ACCESS);
    options.assume_int64 = has(SPVHONE_ASSUME_INT64);
    options.assume_dot_product = has(SPVHONE_ASSUME_DOT_PRODUCT);
}
