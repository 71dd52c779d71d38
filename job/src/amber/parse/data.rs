//! `STRUCT`, `BUFFER` and `IMAGE`, with their initializers.

use super::Parser;
use crate::amber::ast::{Address, Ast, Data};
use crate::amber::lexer::{Lexer, Parsed, number, unexpected};
use crate::amber::types::{DataType, Layout, Placement, encode};
use crate::amber::{MAX_SCRIPT_SIZE, Problem};
use crate::ensure::ensure;
use crate::job::ImageKind;
use crate::{Format, Numeric, Value};

const LAYOUTS: [Layout; 2] = [Layout::Std140, Layout::Std430];

impl<'a> Parser<'a> {
    fn data_type(&mut self, name: &str, layout: Layout) -> Parsed<DataType> {
        let ty = match self.structs.indices.get(name) {
            Some(&index) => self.struct_types[index][layout as usize].clone()?,
            None => DataType::named(name, layout)?,
        };
        self.ast.budget.spend(ty.cost())?;
        Ok(ty)
    }

    pub(super) fn format(&mut self) -> Parsed<Format> {
        let word = self.lexer.next();
        word.and_then(|word| word.parse().ok()).ok_or_else(|| unexpected(word, "a format, such as R8G8B8A8_UNORM"))
    }

    pub(super) fn structure(&mut self) -> Parsed {
        let (start, name) = (self.lexer.line, self.structs.fresh(&mut self.lexer)?);
        let stride = self.lexer.uint_after("STRIDE")?;
        self.lexer.end_of_line()?;
        let mut types = LAYOUTS.map(|layout| Ok(DataType::structure(layout)));
        while let Some(member) = self.lexer.next_in_block(start)? {
            self.lexer.word("the member's name")?;
            let mut placement = Placement::default();
            while let Some(word) = self.lexer.next() {
                *match word {
                    "OFFSET" => &mut placement.offset,
                    "ARRAY_STRIDE" => &mut placement.array_stride,
                    "MATRIX_STRIDE" => &mut placement.matrix_stride,
                    _ => return Err(unexpected(Some(word), "OFFSET, ARRAY_STRIDE or MATRIX_STRIDE")),
                } = Some(self.lexer.uint()?);
            }
            in_each_layout(&mut types, |ty, layout| ty.add_member(&self.data_type(member, layout)?, placement))?;
        }
        in_each_layout(&mut types, |ty, _| ty.finish(stride).and(self.ast.budget.spend(ty.cost())))?;
        self.structs.indices.insert(name, self.struct_types.len());
        self.struct_types.push(types);
        Ok(())
    }

    /// The name and the type of a buffer or an image.
    fn heading(&mut self) -> Parsed<(&'a str, Data)> {
        let (line, name) = (self.lexer.line, self.data.fresh(&mut self.lexer)?);
        let ty = match self.lexer.next() {
            Some("FORMAT") => DataType::of_format(self.format()?),
            Some("DATA_TYPE") => {
                let name = self.lexer.word("a type")?;
                let layout = if self.lexer.eat("STD140") { Layout::Std140 } else { Layout::Std430 };
                _ = layout == Layout::Std430 && self.lexer.eat("STD430");
                self.data_type(name, layout)?
            }
            word => return Err(unexpected(word, "DATA_TYPE or FORMAT")),
        };
        Ok((name, Data::new(name, line, ty)))
    }

    pub(super) fn buffer(&mut self) -> Parsed {
        let (name, mut data) = self.heading()?;
        loop {
            match self.lexer.peek() {
                Some("MIP_LEVELS") => data.levels = self.lexer.uint_after("MIP_LEVELS")?.unwrap_or(1),
                Some("SAMPLES") => data.samples = self.lexer.uint_after("SAMPLES")?.unwrap_or(1),
                Some("SIZE") => data.count = self.lexer.uint_after("SIZE")?.unwrap_or(0).into(),
                Some("WIDTH") => {
                    self.lexer.next();
                    let width = self.lexer.positive()?;
                    self.lexer.keyword("HEIGHT")?;
                    data.resize([width, self.lexer.positive()?, 1]);
                }
                _ => return self.declare(name, data),
            }
        }
    }

    /// Our own addition to the language.
    pub(super) fn address(&mut self) -> Parsed {
        let (line, target) = (self.lexer.line, self.data.find(&mut self.lexer)?);
        let offset = self.lexer.uint_after("OFFSET")?.unwrap_or(0);
        self.lexer.keyword("IN")?;
        let (holder, at) = (self.data.find(&mut self.lexer)?, self.lexer.uint_after("AT")?.unwrap_or(0));
        self.ast.addresses.push(Address { line, target, offset, holder, at });
        self.ast.budget.spend(64)
    }

    pub(super) fn image(&mut self) -> Parsed {
        let (name, mut data) = self.heading()?;
        let mut size = [None; 3];
        while let Some(word) = self.lexer.peek().filter(|word| !["DATA", "FILL", "SERIES_FROM", "FILE"].contains(word))
        {
            self.lexer.next();
            match word {
                "MIP_LEVELS" => data.levels = self.lexer.positive()?,
                "SAMPLES" => data.samples = self.lexer.positive()?,
                "DIM_1D" => data.kind = ImageKind::D1,
                "DIM_2D" => data.kind = ImageKind::D2,
                "DIM_3D" => data.kind = ImageKind::D3,
                "WIDTH" => size[0] = Some(self.lexer.positive()?),
                "HEIGHT" => size[1] = Some(self.lexer.positive()?),
                "DEPTH" => size[2] = Some(self.lexer.positive()?),
                _ => return Err(unexpected(Some(word), "a dimension, a size, MIP_LEVELS, SAMPLES or an initializer")),
            }
        }
        ensure!(size[0].is_some(), "an image needs a WIDTH");
        ensure!(size[1].is_some() || data.kind != ImageKind::D3, "a 3D image needs a HEIGHT");
        ensure!(size[2].is_some() || data.kind != ImageKind::D3, "a 3D image needs a DEPTH");
        data.resize(size.map(|length| length.unwrap_or(1)));
        self.declare(name, data)
    }

    fn declare(&mut self, name: &'a str, mut data: Data) -> Parsed {
        self.ast.budget.spend(data.byte_size())?;
        let declared = data.count;
        let needs_size =
            |what| if declared > 0 { Ok(()) } else { Err(format!("{what} needs a SIZE above 0 before it")) };
        match self.lexer.next() {
            None => {}
            Some("DATA") => {
                let start = self.lexer.line;
                read_values(&mut data, &mut self.ast, || self.lexer.next_in_block(start))?;
                ensure!(
                    declared == 0 || declared == data.count,
                    "it has {} elements of DATA for {declared}",
                    data.count
                );
            }
            Some("FILL") => needs_size("FILL").and_then(|()| fill(&mut data, self.lexer.value()?))?,
            Some("SERIES_FROM") => {
                needs_size("SERIES_FROM")?;
                let start = self.lexer.value()?;
                self.lexer.keyword("INC_BY")?;
                series(&mut data, start, self.lexer.value()?)?;
            }
            Some("FILE") => self.file(&mut data)?,
            word => return Err(unexpected(word, "SIZE, DATA, FILL, SERIES_FROM or FILE")),
        }
        self.data.indices.insert(name, self.ast.data.len());
        self.ast.data.push(data);
        Ok(())
    }

    /// As in Amber, the file decides the size, whatever was declared.
    fn file(&mut self, data: &mut Data) -> Parsed {
        let kind = ["TEXT", "BINARY", "PNG"].into_iter().find(|kind| self.lexer.eat(kind));
        let name = self.lexer.word("a file's name")?;
        let stride = data.ty.element.stride;
        match kind {
            Some("TEXT") => {
                let bytes = self.host.read(name, MAX_SCRIPT_SIZE as u64)?;
                let text = String::from_utf8_lossy(&bytes);
                let mut lexer = Lexer::new(&text);
                read_values(data, &mut self.ast, || Ok(lexer.next_anywhere().filter(|&word| word != "END")))
                    .map_err(|why| format!("{name}:{}: {why}", lexer.line))?;
            }
            Some("BINARY") => {
                data.bytes = self.host.read(name, self.ast.budget.left() + data.byte_size())?;
                self.ast.budget.spend((data.bytes.len() as u64).saturating_sub(data.byte_size()))?;
                ensure!(
                    data.bytes.len().is_multiple_of(stride),
                    "{name} does not hold whole elements of {stride} bytes"
                );
                data.count = (data.bytes.len() / stride) as u64;
            }
            _ => {
                let order: Vec<_> =
                    data.ty.element.fields.iter().filter_map(|field| "RGBA".find(field.channel?)).collect();
                ensure!(order.len() == 4 && stride == 4, "a PNG file needs a format with four channels of 8 bits");
                let ([width, height], pixels) = self.host.read_png(name)?;
                self.ast.budget.spend(pixels.len() as u64)?;
                data.bytes =
                    pixels.chunks_exact(4).flat_map(|pixel| order.iter().map(|&channel| pixel[channel])).collect();
                data.resize([width, height, 1]);
            }
        }
        let texels = data.size.map_or(data.count, |size| size.iter().map(|&length| u64::from(length)).product());
        ensure!(texels == data.count, "{name} has {} elements for {texels} texels", data.count);
        Ok(())
    }
}

/// A struct is in error only if neither layout can hold it.
fn in_each_layout(
    types: &mut [Parsed<DataType>; 2],
    mut change: impl FnMut(&mut DataType, Layout) -> Parsed,
) -> Parsed {
    for (slot, layout) in types.iter_mut().zip(LAYOUTS) {
        if let Ok(ty) = slot
            && let Err(why) = change(ty, layout)
        {
            *slot = Err(why);
        }
    }
    if let [Err(_), Err(why)] = types { Err(why.clone()) } else { Ok(()) }
}

fn read_values<'a>(data: &mut Data, ast: &mut Ast, mut next: impl FnMut() -> Parsed<Option<&'a str>>) -> Parsed {
    let (paid, element) = (data.count, &data.ty.element);
    let (mut values, per_element) = (0, element.fields.len());
    let mut first_cut = None;
    while let Some(word) = next()? {
        let (index, field) = (values / per_element, &element.fields[values % per_element]);
        let value = number(word).ok_or_else(|| unexpected(Some(word), "a number or END"))?;
        let raw = match encode(field, value) {
            // As in Amber. A conformance script depends on it.
            Err(why) if matches!(value, Value::Int(_)) => {
                first_cut.get_or_insert(why);
                field.encode(value)
            }
            raw => raw?,
        };
        if values % per_element == 0 {
            ast.budget.spend(if index as u64 >= paid { element.stride as u64 } else { 0 })?;
            data.bytes.resize((index + 1) * element.stride, 0);
        }
        field.set_raw(&mut data.bytes[index * element.stride..], raw);
        values += 1;
    }
    ensure!(values % per_element == 0, "{values} values do not make whole elements of {per_element}");
    data.count = (values / per_element) as u64;
    if let Some(why) = first_cut {
        ast.warnings.push(Problem { line: data.line, message: format!("{why}; {} keeps its low bits", data.name) });
    }
    Ok(())
}

fn fill(data: &mut Data, value: Value) -> Parsed {
    let mut element = vec![0; data.ty.element.stride];
    for field in &data.ty.element.fields {
        field.set_raw(&mut element, encode(field, value)?);
    }
    data.bytes = element.repeat(data.count as usize);
    Ok(())
}

fn series(data: &mut Data, start: Value, step: Value) -> Parsed {
    let [field] = data.ty.element.fields[..] else { return Err("SERIES_FROM needs a type of one number".into()) };
    let (mut raw, raw_step) = (encode(&field, start)?, encode(&field, step)?);
    let mut real = start.as_f64();
    data.bytes = vec![0; data.byte_size() as usize];
    for element in data.bytes.chunks_exact_mut(data.ty.element.stride) {
        field.set_raw(element, if field.numeric == Numeric::Float { field.encode(Value::Float(real)) } else { raw });
        (raw, real) = (raw.wrapping_add(raw_step), real + step.as_f64());
    }
    Ok(())
}
