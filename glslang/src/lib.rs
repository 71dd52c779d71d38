//! Safe calls into glslang's C interface.
//!
//! The `glslang` crate cannot ask for line or debug information, nor assign bindings. This crate can, and keeps the
//! `unsafe` that it takes out of the backend.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;

use glslang_sys as sys;
pub use glslang_sys::{
    glslang_stage_t as Stage, glslang_target_client_version_t as VulkanVersion,
    glslang_target_language_version_t as SpirvVersion,
};

/// What to compile.
pub struct Request<'a> {
    /// The file name in debug information.
    pub name: &'a CStr,
    /// The text to compile.
    pub text: &'a CStr,
    /// The text to embed in debug information, if any.
    pub original_text: Option<&'a str>,
    /// Preprocessor lines that come before the text.
    pub preamble: &'a CStr,
    /// The entry point's name.
    pub entry: &'a CStr,
    /// HLSL rather than GLSL.
    pub hlsl: bool,
    /// The stage.
    pub stage: Stage,
    /// The environment.
    pub vulkan: VulkanVersion,
    /// The version of the output.
    pub spirv: SpirvVersion,
    /// Emit `OpLine`.
    pub lines: bool,
    /// Emit NonSemantic.Shader.DebugInfo.
    pub non_semantic: bool,
}

/// Answers an `#include` with the file's name and text.
pub trait Includer {
    /// `from` is empty for the main file. `quoted` tells `"name"` from `<name>`.
    fn include(&mut self, name: &str, from: &str, quoted: bool, depth: usize) -> Option<(CString, CString)>;
}

/// Compiles one shader to its words and warnings, or fails with glslang's log.
///
/// glslang can resolve includes only in a separate run of its preprocessor, which is left out without an `includer`.
pub fn compile(request: &Request, includer: Option<&mut dyn Includer>) -> Result<(Vec<u32>, String), String> {
    // SAFETY: the shader is of this input, and the program is deleted before it.
    with_shader(request, includer, |shader, input| unsafe {
        let (warnings, program) = (parse(shader, input, request)?, sys::glslang_program_create());
        sys::glslang_program_add_shader(program, shader);
        let words = generate(program, input.messages.0, request);
        sys::glslang_program_delete(program);
        Ok((words?, warnings))
    })
}

/// Gives the text with its macros and includes put in, and the warnings, or fails with glslang's log.
pub fn preprocess(request: &Request, includer: &mut dyn Includer) -> Result<(String, String), String> {
    // SAFETY: the shader is of this input, and the preamble outlives it.
    with_shader(request, Some(includer), |shader, input| unsafe {
        sys::glslang_shader_set_preamble(shader, request.preamble.as_ptr());
        let (fine, log) =
            (sys::glslang_shader_preprocess(shader, input) != 0, text(sys::glslang_shader_get_info_log(shader)));
        if fine { Ok((text(sys::glslang_shader_get_preprocessed_code(shader)), log)) } else { Err(log) }
    })
}

fn with_shader<T>(
    request: &Request,
    mut includer: Option<&mut dyn Includer>,
    work: impl FnOnce(*mut sys::glslang_shader_t, &sys::glslang_input_t) -> Result<T, String>,
) -> Result<T, String> {
    glslang::Compiler::acquire().ok_or("glslang failed to start")?;
    let limits = glslang::limits::DEFAULT_LIMITS;
    let mut messages = sys::glslang_messages_t::SPV_RULES.0 | sys::glslang_messages_t::VULKAN_RULES.0;
    if request.hlsl {
        messages |= sys::glslang_messages_t::READ_HLSL.0;
    }
    let input = sys::glslang_input_t {
        language: if request.hlsl { sys::glslang_source_t::HLSL } else { sys::glslang_source_t::GLSL },
        stage: request.stage,
        client: sys::glslang_client_t::Vulkan,
        client_version: request.vulkan,
        target_language: sys::glslang_target_language_t::SPIRV,
        target_language_version: request.spirv,
        code: request.text.as_ptr(),
        default_version: 100,
        default_profile: sys::glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages: sys::glslang_messages_t(messages),
        // `ResourceLimits` is a transparent wrapper of the C structure.
        resource: ptr::from_ref(&limits).cast(),
        callbacks: sys::glsl_include_callbacks_t {
            include_system: Some(include::<false>),
            include_local: Some(include::<true>),
            free_include_result: Some(free_included),
        },
        callbacks_ctx: includer.as_mut().map_or(ptr::null_mut(), |includer| ptr::from_mut(includer).cast()),
    };
    // SAFETY: `input` and all that it points to outlive the handle and do not move.
    unsafe {
        let shader = sys::glslang_shader_create(&input);
        let result = work(shader, &input);
        sys::glslang_shader_delete(shader);
        result
    }
}

/// # Safety
/// `shader` must have been created from `input`.
unsafe fn parse(
    shader: *mut sys::glslang_shader_t,
    input: &sys::glslang_input_t,
    request: &Request,
) -> Result<String, String> {
    // SAFETY: the handle is live. glslang borrows the preamble, which outlives it, and copies the other strings.
    unsafe {
        if request.hlsl {
            sys::glslang_shader_set_options(shader, sys::glslang_shader_options_t::AUTO_MAP_BINDINGS.0);
        } else {
            sys::glslang_shader_set_source_entry_point(shader, c"main".as_ptr());
        }
        sys::glslang_shader_set_preamble(shader, request.preamble.as_ptr());
        let mut fine = true;
        if input.callbacks_ctx.is_null() {
            sys::glslang_shader_set_preprocessed_code(shader, request.text.as_ptr());
        } else {
            fine = sys::glslang_shader_preprocess(shader, input) != 0;
            sys::glslang_shader_set_preamble(shader, c"".as_ptr());
        }
        // Not sooner: preprocessing resets the name.
        sys::glslang_shader_set_entry_point(shader, request.entry.as_ptr());
        fine = fine && sys::glslang_shader_parse(shader, input) != 0;
        let log = text(sys::glslang_shader_get_info_log(shader));
        if fine { Ok(log) } else { Err(log) }
    }
}

/// # Safety
/// `program` must hold one parsed shader of the request's stage.
unsafe fn generate(
    program: *mut sys::glslang_program_t,
    messages: c_int,
    request: &Request,
) -> Result<Vec<u32>, String> {
    // SAFETY: the stage exists once linking has succeeded, all-zero options are the defaults, and `words` has the size
    // that glslang states.
    unsafe {
        if sys::glslang_program_link(program, messages) == 0
            || (request.hlsl && sys::glslang_program_map_io(program) == 0)
        {
            return Err(text(sys::glslang_program_get_info_log(program)));
        }
        let source = request.original_text.filter(|_| request.non_semantic);
        let mut options: sys::glslang_spv_options_t = std::mem::zeroed();
        options.disable_optimizer = true;
        options.generate_debug_info = request.lines;
        options.emit_nonsemantic_shader_debug_info = request.non_semantic;
        options.emit_nonsemantic_shader_debug_source = source.is_some();
        if request.lines || request.non_semantic {
            sys::glslang_program_set_source_file(program, request.stage, request.name.as_ptr());
        }
        if let Some(source) = source {
            sys::glslang_program_add_source_text(program, request.stage, source.as_ptr().cast(), source.len());
        }
        sys::glslang_program_SPIRV_generate_with_options(program, request.stage, &mut options);
        let log = text(sys::glslang_program_SPIRV_get_messages(program));
        if log.lines().any(|line| line.starts_with("error") || line.starts_with("Missing functionality")) {
            return Err(log);
        }
        let mut words = vec![0; sys::glslang_program_SPIRV_get_size(program)];
        sys::glslang_program_SPIRV_get(program, words.as_mut_ptr());
        Ok(words)
    }
}

/// # Safety
/// `pointer` must be null or a C string.
unsafe fn text(pointer: *const c_char) -> String {
    // SAFETY: by the contract above.
    if pointer.is_null() { String::new() } else { unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned() }
}

/// What glslang is given for an include, followed by the strings that it points into.
#[repr(C)]
struct Included {
    result: sys::glsl_include_result_t,
    name: CString,
    text: CString,
}

unsafe extern "C" fn include<const QUOTED: bool>(
    context: *mut c_void,
    name: *const c_char,
    from: *const c_char,
    depth: usize,
) -> *mut sys::glsl_include_result_t {
    // SAFETY: the context is the includer that `compile` borrows, and glslang passes C strings.
    let found = unsafe { (*context.cast::<&mut dyn Includer>()).include(&text(name), &text(from), QUOTED, depth) };
    let Some((name, text)) = found else { return ptr::null_mut() };
    let result = sys::glsl_include_result_t {
        header_name: name.as_ptr(),
        header_data: text.as_ptr(),
        header_length: text.count_bytes(),
    };
    Box::into_raw(Box::new(Included { result, name, text })).cast()
}

unsafe extern "C" fn free_included(_: *mut c_void, result: *mut sys::glsl_include_result_t) -> c_int {
    // SAFETY: glslang returns each pointer that `include` made, once.
    drop(unsafe { Box::from_raw(result.cast::<Included>()) });
    0
}
