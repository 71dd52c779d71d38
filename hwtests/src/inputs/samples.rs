//! Gives the samples of a multisampled image values of their own. Only a draw can write those.

use std::path::Path;
use std::sync::OnceLock;

use spvhone_frontend::{self as frontend, SourceOptions};
use spvhone_job::{Command, Draw, Graphics, Job, Numeric, Pipeline, Shader, Stage, StageKind};

use super::vertex;
use crate::Error;

fn painter(numeric: Numeric) -> Result<Shader, Error> {
    static COMPILED: [OnceLock<Vec<u32>>; 3] = [const { OnceLock::new() }; 3];
    let (name, kinds) = ("samples.frag", [("", "/ 64.0 + 0.125"), ("u", ""), ("i", "")]);
    let kind = [Numeric::Uint, Numeric::Sint].iter().position(|&own| own == numeric).map_or(0, |index| index + 1);
    let (prefix, scale) = kinds[kind];
    let source = format!(
        "#version 450
        layout(push_constant) uniform Push {{ int seed; }};
        layout(location = 0) out {prefix}vec4 color;
        void main() {{
            ivec2 at = ivec2(gl_FragCoord.xy);
            color = {prefix}vec4((ivec4(1, 2, 3, 5) * (at.x + 3 * at.y + seed) + ivec4(7, 11, 13, 17) * gl_SampleID) % 53) {scale};
        }}"
    );
    let compile = || frontend::compile(Path::new(name), source.as_bytes(), &SourceOptions::default());
    let words = match COMPILED[kind].get() {
        Some(words) => words,
        None => compile().map(|compiled| COMPILED[kind].get_or_init(|| compiled.words))?,
    };
    Ok(Shader { name: name.into(), words: words.clone() })
}

/// Puts a draw into each of these images before the job's one command, which alone is timed.
pub(super) fn paint(job: &mut Job, images: &[usize]) -> Result<(), Error> {
    for &index in images {
        let (image, first) = (&job.images[index], job.shaders.len());
        let stages =
            vec![Stage::new(StageKind::Vertex, first, "main"), Stage::new(StageKind::Fragment, first + 1, "main")];
        let mut pipeline = Pipeline::new(format!("the samples of {}", image.name), stages);
        pipeline.graphics = Some(Graphics::new([image.size[0], image.size[1]], &[index]));
        pipeline.push_constants = (index as u32).to_le_bytes().into();
        job.shaders
            .extend([vertex::shader(&[vertex::position(false)]), painter(image.format.element().fields[0].numeric)?]);
        job.commands.insert(0, Command::Draw(Draw::new(job.pipelines.len(), 3)));
        job.pipelines.push(pipeline);
        if let Some(Command::Dispatch { timed, .. } | Command::Draw(Draw { timed, .. })) = job.commands.last_mut() {
            *timed = true;
        }
    }
    Ok(())
}
