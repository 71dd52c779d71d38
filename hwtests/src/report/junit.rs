//! JUnit XML: a suite for each device.

use std::fmt::{self, Write};

use super::{Escaped, Report, Status};

impl Report {
    /// The report as JUnit XML. An inconclusive case is an error, so that no CI system shows it as a pass.
    pub fn junit(&self) -> String {
        let mut xml = String::new();
        self.write_junit(&mut xml).expect("a string takes any text");
        xml
    }

    fn write_junit(&self, xml: &mut String) -> fmt::Result {
        let tag = |status| match status {
            Status::Passed => None,
            Status::Failed => Some("failure"),
            Status::Skipped => Some("skipped"),
            Status::Inconclusive | Status::BadInput | Status::CouldNotRun => Some("error"),
        };
        writeln!(xml, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(xml, r#"<testsuites name="spvhone {}">"#, Escaped(&self.command))?;
        for device in &self.devices {
            let count = |wanted| self.cases_on(device).filter(|case| tag(case.status) == Some(wanted)).count();
            let [failures, errors, skipped] = ["failure", "error", "skipped"].map(count);
            let (name, tests) = (Escaped(device), self.cases_on(device).count());
            let time = self.cases_on(device).fold(0.0, |sum, case| sum + case.seconds);
            write!(xml, r#"  <testsuite name="{name}" tests="{tests}" time="{time:.3}" "#)?;
            writeln!(xml, r#"failures="{failures}" errors="{errors}" skipped="{skipped}">"#)?;
            let command = Escaped(&self.command_line);
            writeln!(xml, r#"    <properties><property name="command" value="{command}"/></properties>"#)?;
            for case in self.cases_on(device) {
                let (file, time, message) = (Escaped(&case.name), case.seconds, Escaped(&case.message));
                writeln!(xml, r#"    <testcase classname="{name}" name="{file}" time="{time:.3}">"#)?;
                if let Some(tag) = tag(case.status) {
                    writeln!(xml, r#"      <{tag} message="{message}">{message}</{tag}>"#)?;
                }
                let rows = case.comparison.iter().flat_map(|comparison| comparison.timing_table()).skip(1);
                let times: String =
                    rows.map(|[label, median, .., speedup]| format!("\n{label}: {median} {speedup}")).collect();
                writeln!(xml, "      <system-out>{message}{}</system-out>\n    </testcase>", Escaped(times))?;
            }
            writeln!(xml, "  </testsuite>")?;
        }
        writeln!(xml, "</testsuites>")
    }
}
