//! AmberScript files, read with the front ends and written with the disassembler.

use std::path::Path;

use spvhone_job::Job;
use spvhone_job::amber::{self, MAX_SCRIPT_SIZE, Script};
use spvhone_job::store::read;

use super::host;
use super::lines::Lined;
use crate::Error;

/// Whether a file's name is that of an AmberScript.
pub fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("amber"))
}

/// Reads a script and compiles its shaders to valid modules. The files that it names are looked for beside it.
pub fn load(path: &Path) -> Result<Script, Error> {
    parse(path, &read_text(path)?)
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let bytes =
        read(path, MAX_SCRIPT_SIZE as u64).map_err(|cause| Error::Input(format!("{}: {cause}", path.display())))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// As [`load`], for a text that stands in place of the file.
pub fn parse(path: &Path, text: &str) -> Result<Script, Error> {
    parse_with(path, text, &mut host::Files::beside(path))
}

/// As [`parse`], with the lines of each shader.
pub(crate) fn parse_lined(path: &Path, text: &str) -> Result<(Script, Vec<Lined>), Error> {
    let mut host = host::Files::beside(path);
    host.lined = Some(Vec::new());
    Ok((parse_with(path, text, &mut host)?, host.lined.unwrap_or_default()))
}

fn parse_with(path: &Path, text: &str, host: &mut host::Files) -> Result<Script, Error> {
    Script::load(text, host).map_err(|problem| {
        let message = format!("{}:{}: {}", path.display(), problem.line, problem.message);
        if host.tool_failed { Error::CouldNotRun(message) } else { Error::Input(message) }
    })
}

/// As [`amber::write`].
pub fn write(job: &Job, comment: &str, expected: &[(usize, usize, u32)]) -> Result<String, Error> {
    let assembly = job.shaders.iter().map(|shader| spvhone_frontend::disassemble(&shader.words));
    amber::write(job, &assembly.collect::<Result<Vec<_>, _>>()?, comment, expected).map_err(Error::Unsupported)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use spvhone_job::Command;

    use super::*;

    /// The job with this image and subgroup setting, the script that is written for it, and its job.
    fn round_trip(image: &str, subgroup: &str, expected: &[(usize, usize, u32)]) -> (Job, String, Job) {
        let text = format!(
            "#!amber
            SHADER compute main GLSL
            #version 450
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer Data {{ float data[]; }};
            layout(binding = 1) uniform sampler2D picture;
            void main() {{ data[0] = texelFetch(picture, ivec2(0), 0).x; }}
            END
            BUFFER data DATA_TYPE uint8 DATA 1 2 3 4 5 END
            IMAGE picture {image}
            SAMPLER nearest
            PIPELINE compute main
              ATTACH main
              SUBGROUP main
                {subgroup}
              END
              BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
              BIND BUFFER picture AS combined_image_sampler SAMPLER nearest DESCRIPTOR_SET 0 BINDING 1
            END
            RUN main 1 1 1"
        );
        let load = |text: &str| parse("a.amber".as_ref(), text).unwrap().job;
        let job = load(&text);
        let written = write(&job, "", expected).unwrap();
        let again = load(&written);
        (job, written, again)
    }

    const PLAIN: &str = "FORMAT R8_UNORM WIDTH 2 DATA 1 2 END";

    #[rstest]
    #[case("FORMAT R16G16_SFLOAT WIDTH 2 DATA 0.1 -2 inf 65504 END")]
    #[case("FORMAT A2B10G10R10_UNORM_PACK32 WIDTH 2 DATA 0xc0100803 7 END")]
    #[case("FORMAT B10G11R11_UFLOAT_PACK32 WIDTH 1 DATA 0x72003c0 END")]
    fn texels_are_kept(#[case] image: &str) {
        let (job, _, again) = round_trip(image, "", &[]);
        assert_eq!(again.images[0].data, job.images[0].data);
    }

    #[rstest]
    #[case("REQUIRED_SIZE 8")]
    #[case("REQUIRED_SIZE MAX FULLY_POPULATED on")]
    #[case("VARYING_SIZE on")]
    fn subgroup_settings_are_kept(#[case] subgroup: &str) {
        let (job, _, again) = round_trip(PLAIN, subgroup, &[]);
        assert_eq!(again.pipelines[0].stages, job.pipelines[0].stages);
    }

    #[test]
    fn a_draws_state_and_the_parts_of_its_buffers_are_kept() {
        let text = "#!amber
            SHADER vertex corners PASSTHROUGH
            SHADER fragment paint GLSL
            #version 450
            layout(binding = 0) uniform Tint { vec4 tint; };
            layout(location = 1) out vec4 color;
            void main() { color = tint; }
            END
            BUFFER tint DATA_TYPE float SIZE 256 SERIES_FROM 0 INC_BY 1
            BUFFER corners DATA_TYPE vec2<float> SIZE 8 FILL 0.5
            BUFFER order DATA_TYPE uint16 DATA 0 1 2 3 END
            IMAGE frame FORMAT R8G8B8A8_UNORM MIP_LEVELS 2 WIDTH 8 HEIGHT 8
            BUFFER depths FORMAT D32_SFLOAT_S8_UINT
            PIPELINE graphics paint
              ATTACH corners
              ATTACH paint
              FRAMEBUFFER_SIZE 4 4
              BIND BUFFER tint AS uniform_dynamic DESCRIPTOR_SET 0 BINDING 0 OFFSET 256 DESCRIPTOR_OFFSET 512 DESCRIPTOR_RANGE 16
              BIND BUFFER frame AS color LOCATION 1 BASE_MIP_LEVEL 1
              BIND BUFFER depths AS depth_stencil
              VERTEX_DATA corners LOCATION 0 RATE instance OFFSET 8 STRIDE 16
              INDEX_DATA order
              POLYGON_MODE line
              VIEWPORT 0.5 1 SIZE 3 2 MIN_DEPTH 0.25 MAX_DEPTH 0.75
              DEPTH TEST on CLAMP on COMPARE_OP greater BOUNDS min 0.1 max 0.9 BIAS constant 1 clamp 2 slope 3 END
              STENCIL back TEST on FAIL_OP zero PASS_OP invert DEPTH_FAIL_OP replace WRITE_MASK 7 REFERENCE 2 END
              BLEND SRC_COLOR_FACTOR one_minus_src1_alpha ALPHA_OP reverse_subtract END
            END
            CLEAR_COLOR paint 1 2 3 4
            CLEAR_DEPTH paint 0.3
            CLEAR_STENCIL paint 5
            CLEAR paint
            RUN TIMED_EXECUTION paint DRAW_ARRAY AS LINE_STRIP INDEXED START_IDX 1 START_INSTANCE 1 INSTANCE_COUNT 2";
        let load = |text: &str| parse("a.amber".as_ref(), text).unwrap().job;
        let job = load(text);
        let mut again = load(&write(&job, "", &[]).unwrap());
        again.pipelines[0].name = "paint".into();
        assert_eq!(again.pipelines, job.pipelines);
        // A pipeline with depth alone gets a default colour target, which is cleared too.
        again.commands.retain(|command| !matches!(command, Command::Clear { image: 2, .. }));
        assert_eq!(again.commands, job.commands);
    }

    #[test]
    fn a_buffer_of_bytes_is_expected_in_bytes() {
        let (_, written, _) = round_trip(PLAIN, "", &[(0, 0, 0x0403_0201)]);
        assert!(written.contains("IDX 0 EQ 1 2 3 4\n"), "{written}");
    }
}
