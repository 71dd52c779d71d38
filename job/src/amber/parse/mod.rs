//! Text to declarations: the top level, requirements and shaders.

mod commands;
mod data;
mod pipeline;
mod state;

use std::collections::HashMap;
use std::path::{Component, Path};

use super::ast::Ast;
use super::lexer::{Lexer, Parsed, quote};
use super::types::DataType;
use super::{Host, Language, MAX_SCRIPT_SIZE, Origin, Problem, Source};
use crate::ensure::ensure;
use crate::job::{Requirement, StageKind};

/// The most declarations of one kind, and the most items of one list.
const MAX_ITEMS: usize = 4096;

const PASSTHROUGH: &str = "\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main \"main\" %in %out
OpDecorate %in Location 0
OpDecorate %out BuiltIn Position
%void = OpTypeVoid
%function = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%in_pointer = OpTypePointer Input %vec4
%out_pointer = OpTypePointer Output %vec4
%in = OpVariable %in_pointer Input
%out = OpVariable %out_pointer Output
%main = OpFunction %void None %function
%entry = OpLabel
%position = OpLoad %vec4 %in
OpStore %out %position
OpReturn
OpFunctionEnd
";

const STAGES: [(&str, Option<StageKind>); 7] = [
    ("vertex", Some(StageKind::Vertex)),
    ("tessellation_control", Some(StageKind::TessellationControl)),
    ("tessellation_evaluation", Some(StageKind::TessellationEvaluation)),
    ("geometry", Some(StageKind::Geometry)),
    ("fragment", Some(StageKind::Fragment)),
    ("compute", Some(StageKind::Compute)),
    ("multi", None),
];

/// The names of one kind of declaration, each with its index.
struct Names<'a> {
    kind: &'static str,
    indices: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    fn new(kind: &'static str) -> Self {
        Names { kind, indices: HashMap::new() }
    }

    /// Reads the name of a new one.
    fn fresh(&self, lexer: &mut Lexer<'a>) -> Parsed<&'a str> {
        let name = lexer.word(&format!("a name for the {}", self.kind))?;
        ensure!(name.len() <= 256, "a name may have at most 256 bytes");
        ensure!(!self.indices.contains_key(name), "there is already a {} named {}", self.kind, quote(name));
        ensure!(self.indices.len() < MAX_ITEMS, "a script may have at most {MAX_ITEMS} of {}", self.kind);
        Ok(name)
    }

    /// Reads a name, and gives its index.
    fn find(&self, lexer: &mut Lexer) -> Parsed<usize> {
        let name = lexer.word(&format!("the name of a {}", self.kind))?;
        self.indices.get(name).copied().ok_or_else(|| {
            let mut names: Vec<_> = self.indices.keys().copied().collect();
            names.sort_unstable();
            let known = match names.len() {
                1..=12 => format!("; there is {}", names.join(", ")),
                _ => String::new(),
            };
            format!("no {} named {} is declared above{known}", self.kind, quote(name))
        })
    }
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    host: &'a mut dyn Host,
    ast: Ast,
    shaders: Names<'a>,
    data: Names<'a>,
    samplers: Names<'a>,
    pipelines: Names<'a>,
    structs: Names<'a>,
    /// Each struct as std140 and as std430 lay it out, unless its offsets rule that layout out.
    struct_types: Vec<[Parsed<DataType>; 2]>,
}

pub fn parse(text: &str, host: &mut dyn Host) -> Result<Ast, Problem> {
    let mut parser = Parser {
        lexer: Lexer::new(text),
        ast: Ast::default(),
        shaders: Names::new("shader"),
        data: Names::new("buffer"),
        samplers: Names::new("sampler"),
        pipelines: Names::new("pipeline"),
        structs: Names::new("struct"),
        struct_types: Vec::new(),
        host,
    };
    parser.ast.budget.limit = parser.host.memory_limit();
    match parser.script(text) {
        Ok(()) => Ok(parser.ast),
        Err(message) => Err(Problem { line: parser.lexer.line, message }),
    }
}

/// The message for a command that is misspelt, or that is Amber's but not ours.
fn unknown_command(word: &str, place: &str) -> String {
    let hint = if word.chars().any(char::is_lowercase) { "; commands are written in upper case" } else { "" };
    format!("{} is not a supported command {place}{hint}", quote(word))
}

impl<'a> Parser<'a> {
    fn script(&mut self, text: &str) -> Parsed {
        ensure!(!text.contains('\0'), "the script has NUL bytes; if it is UTF-16, save it as UTF-8");
        let start = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        ensure!(start.starts_with("#!amber"), "an AmberScript file starts with the line #!amber");
        ensure!(
            text.contains('\n') || !text.contains('\r'),
            "the lines end in CR alone; save the script with LF or CRLF"
        );
        while let Some(word) = self.lexer.next_anywhere() {
            match word {
                "DEVICE_FEATURE" | "DEVICE_PROPERTY" | "DEVICE_EXTENSION" | "INSTANCE_EXTENSION" => {
                    self.requirement(word)?
                }
                "SET" => self.set()?,
                "VIRTUAL_FILE" => self.virtual_file()?,
                "SHADER" => self.shader()?,
                "STRUCT" => self.structure()?,
                "BUFFER" => self.buffer()?,
                "IMAGE" => self.image()?,
                "ADDRESS" => self.address()?,
                "SAMPLER" => self.sampler()?,
                "PIPELINE" => self.pipeline()?,
                "DERIVE_PIPELINE" => self.derived_pipeline()?,
                _ => {
                    let statement = if word == "REPEAT" { self.repeat()? } else { self.statement(word, "here")? };
                    self.ast.statements.push(statement);
                }
            }
            self.lexer.end_of_line()?;
        }
        Ok(())
    }

    fn requirement(&mut self, command: &str) -> Parsed {
        let name = self.lexer.word("a name")?;
        let (group, member) = name.split_once('.').unwrap_or(("", name));
        let requirement = match (command, group) {
            ("DEVICE_EXTENSION", _) => Requirement::Extension(name.into()),
            ("INSTANCE_EXTENSION", _) => Requirement::InstanceExtension(name.into()),
            (_, "SubgroupSupportedStages") => Requirement::Property(format!("subgroupSupportedStages.{member}")),
            (_, "SubgroupSupportedOperations") => {
                let flag = member.replace("Relative", "_relative").to_uppercase();
                Requirement::Property(format!("VK_SUBGROUP_FEATURE_{flag}_BIT"))
            }
            ("DEVICE_PROPERTY", _) => Requirement::Property(member.into()),
            _ => Requirement::Feature(member.into()),
        };
        // No device has a misspelt feature, so the script would be skipped for ever.
        ensure!(crate::registry::is_known(&requirement), "{} is not a known {command}", quote(name));
        ensure!(self.ast.requirements.len() < MAX_ITEMS, "a script may have at most {MAX_ITEMS} requirements");
        self.ast.requirements.push(requirement);
        Ok(())
    }

    /// The caller's timeout holds instead.
    fn set(&mut self) -> Parsed {
        self.lexer.keyword("ENGINE_DATA")?;
        self.lexer.keyword("fence_timeout_ms")?;
        self.lexer.uint().map(drop)
    }

    fn virtual_path(&mut self) -> Parsed<String> {
        let word = self.lexer.word("a path")?;
        let path = word.replace('\\', "/");
        let parts: Vec<_> = path.split('/').filter(|part| !["", "."].contains(part)).collect();
        let plain = Path::new(&path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(plain && !parts.is_empty(), "the virtual file {} needs a relative path without \"..\"", quote(word));
        Ok(parts.join("/"))
    }

    fn virtual_file(&mut self) -> Parsed {
        let path = self.virtual_path()?;
        ensure!(!self.ast.virtual_files.contains_key(&path), "there is already a virtual file {}", quote(&path));
        ensure!(self.ast.virtual_files.len() < MAX_ITEMS, "a script may have at most {MAX_ITEMS} virtual files");
        let text = self.lexer.raw_block()?;
        self.ast.virtual_files.insert(path, text);
        Ok(())
    }

    fn shader(&mut self) -> Parsed {
        #[derive(Clone, Copy, PartialEq)]
        enum Form {
            Passthrough,
            Hex,
            Plain,
        }
        let line = self.lexer.line;
        let stage = self.lexer.choice(&STAGES)?;
        let name = self.shaders.fresh(&mut self.lexer)?;
        let (language, form) = self.lexer.choice(&[
            ("GLSL", (Language::Glsl, Form::Plain)),
            ("HLSL", (Language::Hlsl, Form::Plain)),
            ("SPIRV-ASM", (Language::Assembly, Form::Plain)),
            ("SPIRV-HEX", (Language::Binary, Form::Hex)),
            ("SPIRV-BIN", (Language::Binary, Form::Plain)),
            ("PASSTHROUGH", (Language::Assembly, Form::Passthrough)),
        ])?;
        ensure!(
            stage.is_some() || matches!(language, Language::Assembly | Language::Binary),
            "a multi shader is SPIR-V"
        );
        let target_env = self.lexer.eat("TARGET_ENV").then(|| self.lexer.word("an environment")).transpose()?;

        let (origin, mut bytes) = if form == Form::Passthrough {
            ensure!(stage == Some(StageKind::Vertex), "only a vertex shader can be PASSTHROUGH");
            (Origin::Inline(line), PASSTHROUGH.into())
        } else if self.lexer.eat("FILE") {
            let file = self.lexer.word("a file's name")?;
            (Origin::File(file.into()), self.host.read(file, MAX_SCRIPT_SIZE as u64)?)
        } else if self.lexer.eat("VIRTUAL_FILE") {
            let path = self.virtual_path()?;
            let text = self
                .ast
                .virtual_files
                .get(&path)
                .ok_or_else(|| format!("no virtual file {} is declared above", quote(&path)))?;
            (Origin::VirtualFile(path), text.clone().into())
        } else {
            ensure!((language, form) != (Language::Binary, Form::Plain), "a SPIRV-BIN shader needs a FILE");
            self.lexer.end_of_line()?;
            (Origin::Inline(self.lexer.line), self.lexer.raw_block()?.into())
        };
        if form == Form::Hex {
            let byte = |word: &str| {
                u8::from_str_radix(word.trim_start_matches("0x"), 16)
                    .map_err(|_| format!("{} is not a byte in hex", quote(word)))
            };
            bytes = String::from_utf8_lossy(&bytes).split_whitespace().map(byte).collect::<Parsed<_>>()?;
        }
        self.ast.budget.spend(bytes.len() as u64)?;
        self.shaders.indices.insert(name, self.ast.shaders.len());
        // The conformance tests state the version of their assembly only in this way.
        let implied = language == Language::Assembly
            && self.ast.requirements.contains(&Requirement::Extension("VK_KHR_spirv_1_4".into()))
            && form != Form::Passthrough;
        let target_env = target_env.or(implied.then_some("spv1.4")).map(String::from);
        self.ast.shaders.push((line, Source { name: name.into(), stage, language, target_env, bytes, origin }));
        Ok(())
    }
}
