//! What a script does: `RUN`, the clears, `COPY`, `EXPECT` and `REPEAT`.

use super::{Parser, unknown_command};
use crate::amber::ast::{Action, Statement, Work};
use crate::amber::expect::{Comparator, Distance, Test, Tolerance};
use crate::amber::lexer::{Parsed, number, unexpected};
use crate::amber::types::encode;
use crate::ensure::ensure;
use crate::job::Topology;

const TOPOLOGIES: &[(&str, Topology)] = &[
    ("POINT_LIST", Topology::PointList),
    ("LINE_LIST", Topology::LineList),
    ("LINE_STRIP", Topology::LineStrip),
    ("TRIANGLE_LIST", Topology::TriangleList),
    ("TRIANGLE_STRIP", Topology::TriangleStrip),
    ("TRIANGLE_FAN", Topology::TriangleFan),
    ("LINE_LIST_WITH_ADJACENCY", Topology::LineListWithAdjacency),
    ("LINE_STRIP_WITH_ADJACENCY", Topology::LineStripWithAdjacency),
    ("TRIANGLE_LIST_WITH_ADJACENCY", Topology::TriangleListWithAdjacency),
    ("TRIANGLE_STRIP_WITH_ADJACENCY", Topology::TriangleStripWithAdjacency),
    ("PATCH_LIST", Topology::PatchList),
];

const COMPARATORS: &[(&str, Comparator)] = &[
    ("EQ", Comparator::Eq),
    ("NE", Comparator::Ne),
    ("LT", Comparator::Lt),
    ("LE", Comparator::Le),
    ("GT", Comparator::Gt),
    ("GE", Comparator::Ge),
];

impl Parser<'_> {
    pub(super) fn repeat(&mut self) -> Parsed<Statement> {
        let (line, count, mut body) = (self.lexer.line, self.lexer.positive()?, Vec::new());
        self.lexer.end_of_line()?;
        while let Some(word) = self.lexer.next_in_block(line)? {
            body.push(self.statement(word, &format!("in the REPEAT of line {line}"))?);
            self.lexer.end_of_line()?;
        }
        Ok(Statement { line, action: Action::Repeat(count, body) })
    }

    pub(super) fn statement(&mut self, command: &str, place: &str) -> Parsed<Statement> {
        let line = self.lexer.line;
        self.ast.budget.spend(size_of::<Statement>() as u64)?;
        let action = match command {
            "RUN" => self.run()?,
            "CLEAR" => Action::Clear(self.graphics_pipeline()?),
            "CLEAR_COLOR" => {
                let pipeline = self.graphics_pipeline()?;
                let mut channel = || self.lexer.within(0, 255);
                Action::ClearColor(pipeline, [channel()?, channel()?, channel()?, channel()?])
            }
            "CLEAR_DEPTH" => Action::ClearDepth(self.graphics_pipeline()?, self.lexer.float()?),
            "CLEAR_STENCIL" => Action::ClearStencil(self.graphics_pipeline()?, self.lexer.within(0, 255)?),
            "COPY" => self.copy()?,
            "EXPECT" => self.expect()?,
            _ => return Err(unknown_command(command, place)),
        };
        Ok(Statement { line, action })
    }

    fn graphics_pipeline(&mut self) -> Parsed<usize> {
        let pipeline = self.pipelines.find(&mut self.lexer)?;
        self.ast.pipelines[pipeline].graphics().map(|_| pipeline)
    }

    fn run(&mut self) -> Parsed<Action> {
        let timed = self.lexer.eat("TIMED_EXECUTION");
        let pipeline = self.pipelines.find(&mut self.lexer)?;
        let work = if self.ast.pipelines[pipeline].base.graphics.is_none() {
            Work::Dispatch([self.lexer.uint()?, self.lexer.uint()?, self.lexer.uint()?])
        } else {
            match self.lexer.next() {
                Some("DRAW_RECT") => self.rectangle(false)?,
                Some("DRAW_GRID") => self.rectangle(true)?,
                Some("DRAW_ARRAY") => self.array()?,
                word => return Err(unexpected(word, "DRAW_RECT, DRAW_GRID or DRAW_ARRAY")),
            }
        };
        Ok(Action::Run { pipeline, timed, work })
    }

    fn rectangle(&mut self, grid: bool) -> Parsed<Work> {
        self.lexer.keyword("POS")?;
        let origin = [self.lexer.float()?, self.lexer.float()?];
        self.lexer.keyword("SIZE")?;
        let size = [self.lexer.float()?, self.lexer.float()?];
        let mut cells = None;
        if grid {
            self.lexer.keyword("CELLS")?;
            cells = Some([self.lexer.positive()?, self.lexer.positive()?]);
        }
        Ok(Work::Rectangle { origin, size, cells })
    }

    fn array(&mut self) -> Parsed<Work> {
        self.lexer.keyword("AS")?;
        let topology = self.lexer.choice(TOPOLOGIES)?;
        let (mut indexed, mut first, mut count, mut first_instance, mut instances) = (false, 0, None, 0, 1);
        while let Some(word) = self.lexer.next() {
            match word {
                "INDEXED" => indexed = true,
                "START_IDX" => first = self.lexer.uint()?,
                "COUNT" => count = Some(self.lexer.uint()?),
                "START_INSTANCE" => first_instance = self.lexer.uint()?,
                "INSTANCE_COUNT" => instances = self.lexer.uint()?,
                _ => return Err(unexpected(Some(word), "INDEXED, START_IDX, COUNT, START_INSTANCE or INSTANCE_COUNT")),
            }
        }
        Ok(Work::Array { topology, indexed, first, count, first_instance, instances })
    }

    fn copy(&mut self) -> Parsed<Action> {
        let from = self.data.find(&mut self.lexer)?;
        self.lexer.keyword("TO")?;
        let to = self.data.find(&mut self.lexer)?;
        let [source, target] =
            self.ast.data.get_disjoint_mut([from, to]).map_err(|_| "a buffer is copied to itself")?;
        if target.count == 0 {
            (target.count, target.size, target.kind) = (source.count, source.size, source.kind);
            self.ast.budget.spend(target.byte_size())?;
        }
        let (given, room) = (source.byte_size(), target.byte_size());
        ensure!(given == room, "{} has {given} bytes, but {} has {room}", source.name, target.name);
        Ok(Action::Copy { from, to })
    }

    fn expect(&mut self) -> Parsed<Action> {
        let data = self.data.find(&mut self.lexer)?;
        let test = match self.lexer.next() {
            Some("IDX") => {
                let x = self.lexer.uint()?;
                if self.lexer.at_number() { self.pixels(x)? } else { self.values(data, x)? }
            }
            Some("EQ_BUFFER") => Test::Against(self.data.find(&mut self.lexer)?, Distance::Equal),
            Some(form @ ("RMSE_BUFFER" | "EQ_HISTOGRAM_EMD_BUFFER")) => {
                let other = self.data.find(&mut self.lexer)?;
                self.lexer.keyword("TOLERANCE")?;
                let distance = if form == "RMSE_BUFFER" { Distance::RootMeanSquare } else { Distance::EarthMovers };
                Test::Against(other, distance(self.lexer.value()?.as_f64()))
            }
            word => return Err(unexpected(word, "IDX, EQ_BUFFER, RMSE_BUFFER or EQ_HISTOGRAM_EMD_BUFFER")),
        };
        Ok(Action::Expect(data, test))
    }

    fn tolerances(&mut self) -> Parsed<Vec<Tolerance>> {
        let mut tolerances = Vec::new();
        if self.lexer.eat("TOLERANCE") {
            while let Some(word) = self.lexer.peek()
                && let Some(value) = number(word.strip_suffix('%').unwrap_or(word))
            {
                self.lexer.next();
                let percent = word.ends_with('%') || self.lexer.eat("%");
                tolerances.push(if percent { Tolerance::Percent } else { Tolerance::Absolute }(value.as_f64()));
            }
            ensure!((1..=4).contains(&tolerances.len()), "TOLERANCE takes one to four numbers");
        }
        Ok(tolerances)
    }

    fn pixels(&mut self, x: u32) -> Parsed<Test<usize>> {
        let origin = [x, self.lexer.uint()?];
        self.lexer.keyword("SIZE")?;
        let size = [self.lexer.positive()?, self.lexer.positive()?];
        let channels = self.lexer.choice(&[("EQ_RGB", 3), ("EQ_RGBA", 4)])?;
        let color = (0..channels).map(|_| Ok(self.lexer.within(0, 255)? as u8)).collect::<Parsed<_>>()?;
        Ok(Test::Pixels { origin, size, color, tolerances: self.tolerances()? })
    }

    fn values(&mut self, data: usize, offset: u32) -> Parsed<Test<usize>> {
        let tolerances = self.tolerances()?;
        let comparator = self.lexer.choice(COMPARATORS)?;
        ensure!(tolerances.is_empty() || comparator == Comparator::Eq, "TOLERANCE goes with EQ only");
        let mut values = Vec::new();
        for field in self.ast.data[data].ty.element.fields.iter().cycle() {
            values.push(encode(field, self.lexer.value()?)?);
            if self.lexer.peek().is_none() {
                break;
            }
        }
        self.ast.budget.spend(8 * values.len() as u64)?;
        Ok(Test::Values { offset, comparator, tolerances, values })
    }
}
