//! Runs the constructors of glslang's globals when glslang is first needed, not when the program starts. They fill its
//! tables of keywords, which is a tenth of the time of a process that optimizes one small module.
//!
//! `build.rs` has the linker list them apart, and send the call that starts glslang here.

use std::ffi::c_int;

type Constructor = unsafe extern "C" fn();

unsafe extern "C" {
    static glslang_constructors: [Constructor; 0];
    static glslang_constructors_end: [Constructor; 0];
    fn __real_glslang_initialize_process() -> c_int;
}

/// # Safety
/// It must be called once, before anything else of glslang. The `glslang` crate's `Compiler::acquire` does that.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_glslang_initialize_process() -> c_int {
    let (start, end) = (&raw const glslang_constructors, &raw const glslang_constructors_end);
    for index in 0..(end.addr() - start.addr()) / size_of::<Constructor>() {
        // SAFETY: the linker has put the entries of glslang's `.init_array` between the two, and none has run.
        unsafe { start.cast::<Constructor>().add(index).read()() };
    }
    // SAFETY: it needs only those globals.
    unsafe { __real_glslang_initialize_process() }
}
