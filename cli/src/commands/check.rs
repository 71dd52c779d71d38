//! `spvhone check`: a shader's own faults, found on the interpreter.

use std::time::Duration;

use spvhone_hwtests::report::{Case, figure};
use spvhone_hwtests::{Error, Executor, Inputs, Tolerance, Workload};

use crate::cases::{CaseFlags, Item};
use crate::exit::Outcome;
use crate::flags::{self, SourceFlags};
use crate::search::Wanted;

#[derive(clap::Args)]
#[command(mut_arg("device", |device| device.hide(true).value_parser(no_device)))]
#[command(mut_arg("validation_layer", |layer| layer.hide(true)), mut_arg("timeout", |timeout| timeout.hide(true)))]
pub struct Args {
    /// The invocations of a subgroup [default: as recorded, or 32]
    #[arg(long, value_name = "N", value_parser = subgroup_size)]
    subgroup_size: Option<u32>,
    /// Past this time for one file, only some workgroups run
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = flags::seconds)]
    time: Duration,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    source: SourceFlags,
}

fn no_device(name: &str) -> Result<String, &'static str> {
    name.eq_ignore_ascii_case("interpreter")
        .then(|| name.into())
        .ok_or("check runs on the interpreter, and needs no device")
}

fn subgroup_size(text: &str) -> Result<u32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|size: &u32| size.is_power_of_two() && *size <= 128)
        .ok_or("expected a power of two up to 128")
}

pub fn run(mut args: Args) -> Outcome {
    args.cases.device = Some(args.subgroup_size.map_or("interpreter".into(), |size| format!("interpreter:{size}")));
    let wanted = Wanted { shaders: Some(args.source.options()), scripts: true, captures: true };
    args.cases.run("check", &wanted, &[], |item| check(&args, item).unwrap_or_else(Case::from), describe)
}

fn check(args: &Args, item: &Item) -> Result<Case, Error> {
    let workload = Workload::load(item.path, &args.source.options(), &args.inputs, &mut Executor::open(&item.setup)?)?;
    spvhone_hwtests::check::check(&workload, args.subgroup_size, args.time, args.tolerance.given().as_ref())
        .map(Case::checked)
}

fn describe(_: &Item, case: &Case) -> String {
    let Some(checked) = &case.check else { return case.without_details() };
    let mut lines = Vec::new();
    let mut say = |topic: &str, text: &dyn std::fmt::Display| lines.push(format!("  {topic:<10} {text}\n"));
    checked.inputs.iter().enumerate().for_each(|(index, line)| say(if index == 0 { "inputs" } else { "" }, line));
    checked.findings.iter().for_each(|finding| say(if finding.is_error { "error" } else { "warning" }, finding));
    checked.warnings.iter().for_each(|warning| say("warning", warning));
    checked.expected.iter().for_each(|verdict| say("expected", verdict));
    checked.coverage.iter().for_each(|coverage| say("covered", coverage));
    let (millions, seconds) = (figure(checked.instructions as f64 / 1e6), figure(checked.seconds));
    say("ran", &format!("{millions} million instructions in {seconds} s, with subgroups of {}", checked.subgroup_size));
    say(&case.status.to_string(), &case.message.lines().next().unwrap_or_default());
    format!("{}\n{}", case.name, lines.concat())
}
