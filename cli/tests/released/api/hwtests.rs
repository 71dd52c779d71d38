//! `spvhone-hwtests`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::Path;
use std::path::PathBuf;
use std::time::Duration;

use spvhone_backend as backend;
use spvhone_hwtests as hwtests;
use spvhone_runtime as runtime;

use super::*;

fn items() {
    let _: u32 = hwtests::fuzz::QUICK_COUNT;
    let _: u32 = hwtests::fuzz::QUICK_SIZE;
    item! { hwtests::fuzz::Case: [Send + Sync + Clone + Debug]
        fields!(T { workload: hwtests::Workload, options: backend::Options });
        let _: T = T::new(any::<u64>(), any::<u32>());
        let _: Result<hwtests::fuzz::Outcome, hwtests::Error> = T::check(any::<&T>(), any::<&mut hwtests::Executor>(),
            any::<Option<&mut hwtests::Executor>>(), any::<hwtests::Optimizer>());
    }
    item! { hwtests::fuzz::Outcome: [Send + Sync + Clone + Debug]
        fields!(T { passes: BTreeMap<&'static str, bool>, finding: Option<hwtests::fuzz::Finding> });
    }
    item! { hwtests::fuzz::Finding: [Send + Sync + Clone + Debug]
        _ = [T::Optimizer(any::<hwtests::Symptom>(), any::<Option<hwtests::Blame>>()), T::Driver(any::<String>()),
            T::Skipped(any::<String>())];
    }
    let _: runtime::job::Job = hwtests::generate::program(any::<u64>(), any::<u32>());
    let _: &str = hwtests::isolate::WORKER_ARGUMENT;
    item! { hwtests::isolate::Isolation: [Send + Sync + Clone + Debug + Default]
        fields!(T { program: Option<PathBuf>, timeout: Option<Duration>, env: Vec<(OsString, OsString)>, directory:
            Option<PathBuf> });
        let _: std::io::Result<T> = T::child_processes(any::<Duration>());
        let _: () = T::disable_shader_cache(any::<&mut T>());
    }
    item! { hwtests::isolate::Failure: [Send + Sync + Clone + Eq + Error]
        _ = [T::Crashed(any::<String>()), T::TimedOut(any::<Duration>()), T::Interrupted, T::Broken(any::<String>())];
    }
    let _: std::io::Result<()> = hwtests::isolate::catch_interrupts();
    let _: bool = hwtests::isolate::interrupted();
    item! { hwtests::reduce::Fault: [Send + Sync + Clone + Debug]
        fields!(T { workload: hwtests::Workload, shader: usize, options: backend::Options, symptom: hwtests::Symptom,
            blame: Option<hwtests::Blame> });
        let _: T = T::new(any::<hwtests::Workload>(), any::<usize>(), any::<backend::Options>(),
            any::<hwtests::Symptom>(), any::<Option<hwtests::Blame>>());
        let _: Result<Option<T>, hwtests::Error> = T::find(any::<&mut hwtests::Executor>(), any::<&hwtests::Workload>(),
            any::<&backend::Options>(), any::<hwtests::Optimizer>());
        let _: usize = T::instructions(any::<&T>());
        let _: Result<(), hwtests::Error> = T::reduce(any::<&mut T>(), any::<&mut hwtests::Executor>(),
            any::<hwtests::Optimizer>(), any::<&mut dyn FnMut(&T) -> ControlFlow<()>>());
        let _: Result<String, hwtests::Error> = T::script(any::<&T>(), any::<&mut hwtests::Executor>(),
            any::<hwtests::Optimizer>(), any::<&str>());
    }
    item! { hwtests::report::Status: [Send + Sync + Copy + Debug + Eq + Serialize + Display]
        _ = [T::Passed, T::Failed, T::Skipped, T::Inconclusive, T::BadInput, T::CouldNotRun];
        let _: bool = T::is_failure(any::<T>());
    }
    item! { hwtests::report::Case: [Send + Sync + Clone + Debug + Serialize + From<hwtests::Error>]
        fields!(T { name: String, device: usize, status: hwtests::report::Status, message: String, seconds: f64, target:
            Option<String>, comparison: Option<hwtests::Comparison> });
        let _: T = T::new(any::<hwtests::report::Status>(), any::<String>());
        let _: T = T::compared(any::<hwtests::Comparison>(), any::<Option<f64>>());
    }
    item! { hwtests::report::Report: [Send + Sync + Clone + Debug + Serialize]
        fields!(T { command: String, devices: Vec<runtime::DeviceInfo>, not_run: usize, cases:
            Vec<hwtests::report::Case> });
        let _: String = T::html(any::<&T>());
        let _: String = T::junit(any::<&T>());
        let _: T = T::new(any::<&str>(), any::<Vec<runtime::DeviceInfo>>());
        let _: String = T::tally(any::<&T>());
        let _: Vec<String> = T::means(any::<&T>(), any::<&runtime::DeviceInfo>());
        let _: String = T::json(any::<&T>());
    }
    item! { hwtests::script::ScriptService: [Send + Sync + Default] }
    let _: Result<hwtests::report::Case, hwtests::Error> = hwtests::script::check(
        any::<&runtime::amber::Script>(),
        any::<&hwtests::Setup>(),
        any::<Option<&backend::Options>>(),
    );
    let _: Result<runtime::amber::Script, hwtests::Error> = hwtests::script::load(any::<&Path>());
    let _: Result<runtime::amber::Script, hwtests::Error> = hwtests::script::parse(any::<&Path>(), any::<&str>());
    item! { hwtests::stats::Change: [Send + Sync + Copy + Debug + Default + PartialEq]
        fields!(T { before: f64, after: f64 });
        let _: f64 = T::percent(any::<T>());
        let _: f64 = T::harm(any::<T>(), any::<&str>());
    }
    item! { hwtests::stats::Gate: [Send + Sync + Clone + Debug + PartialEq + FromStr] }
    item! { hwtests::stats::Report: [Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned]
        fields!(T { device: String, driver: String, before: String, entries: Vec<hwtests::stats::Entry> });
        let _: T = T::new(any::<&runtime::DeviceInfo>(), any::<String>(), any::<Vec<hwtests::stats::Entry>>());
        let _: Result<T, hwtests::Error> = T::from_json(any::<&str>());
        let _: Vec<&str> = T::statistics(any::<&T>());
        let _: hwtests::stats::Change = T::total(any::<&T>(), any::<&str>(), any::<bool>());
        let _: Result<Vec<String>, hwtests::Error> = T::breaches(any::<&T>(), any::<&hwtests::stats::Gate>());
    }
    let _: hwtests::stats::Statistics = any();
    item! { hwtests::stats::Before: [Send + Sync + Clone + Debug]
        _ = [T::Original, T::Optimized(any::<backend::Options>()), T::SpirvOpt(any::<backend::frontend::Peer>()),
            T::Baseline(any::<hwtests::stats::Report>())];
    }
    item! { hwtests::stats::Entry: [Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned]
        fields!(T { name: String, before: Option<hwtests::stats::Statistics>, after: Option<hwtests::stats::Statistics>,
            problem: Option<hwtests::stats::Problem> });
        let _: Option<hwtests::stats::Change> = T::change(any::<&T>(), any::<&str>());
        let _: bool = T::is_affected(any::<&T>());
    }
    item! { hwtests::stats::Problem: [Send + Sync + Clone + Debug + Eq + Serialize + DeserializeOwned]
        _ = [T::BadInput(any::<String>()), T::Skipped(any::<String>()), T::BeforeFailed(any::<String>()),
            T::AfterFailed(any::<String>())];
    }
    item! { hwtests::stats::Compiler: [Send]
        let _: Result<T, hwtests::Error> = T::open(any::<&hwtests::Setup>(), any::<Option<&str>>());
        let _: &runtime::DeviceInfo = T::info(any::<&T>());
        let _: Result<Vec<hwtests::stats::Entry>, hwtests::Error> = T::measure(any::<&mut T>(), any::<&Path>(),
            any::<&backend::frontend::SourceOptions>(), any::<&hwtests::stats::Before>(), any::<&backend::Options>());
    }
    item! { hwtests::stats::StatsService: [Send + Sync + Default] }
    item! { hwtests::tune::Tuning: [Send + Sync + Clone + Debug + PartialEq]
        fields!(T { target: backend::TargetKind, thresholds: BTreeMap<String, u32>, device: String });
        let _: Result<T, hwtests::Error> = T::load(any::<&Path>());
        let _: String = T::json(any::<&T>());
        let _: () = T::apply(any::<&T>(), any::<&mut backend::Options>());
    }
    item! { hwtests::tune::TuneOptions: [Send + Sync + Clone + Debug + Default]
        fields!(T { optimizer: backend::Options, knobs: Vec<(String, Vec<u32>)>, budget: Duration, timing:
            hwtests::TimingOptions, tolerance: Option<hwtests::Tolerance> });
    }
    item! { hwtests::tune::Tuned: [Send + Sync + Clone + Debug]
        fields!(T { words: Vec<u32>, tuning: hwtests::tune::Tuning, variants: usize, exhausted: bool, rejected:
            Vec<hwtests::tune::Rejected>, plain: hwtests::Speedup, winner: Option<[hwtests::Speedup; 2]> });
    }
    item! { hwtests::tune::Rejected: [Send + Sync + Clone + Debug]
        fields!(T { tuning: hwtests::tune::Tuning, reason: String });
    }
    item! { hwtests::tune::TuneError: [Send + Sync + Clone + PartialEq + Error + From<hwtests::Error>]
        _ = [T::Wrong(any::<String>()), T::Other(any::<hwtests::Error>())];
    }
    let _: Result<hwtests::tune::Tuned, hwtests::tune::TuneError> = hwtests::tune::tune(
        any::<&mut hwtests::Executor>(),
        any::<[&hwtests::Workload; 2]>(),
        any::<&hwtests::tune::TuneOptions>(),
        any::<hwtests::Optimizer>(),
        any::<&mut dyn FnMut(usize, f64)>(),
    );
    item! { hwtests::Blame: [Send + Sync + Clone + Debug + Eq + Serialize]
        fields!(T { pass: Option<String>, run: usize, ir_before: String, ir_after: String });
    }
    let _: Result<Option<hwtests::Blame>, hwtests::Error> = hwtests::blame(
        any::<&backend::Options>(),
        any::<&dyn Fn(&backend::Options) -> Result<backend::Optimized, backend::Error>>(),
        any::<&mut dyn FnMut(&[u32]) -> Result<bool, hwtests::Error>>(),
    );
    item! { hwtests::Candidate: [Send + Sync + Clone + Debug]
        _ = [T::Optimized(any::<backend::Options>()), T::SpirvOpt(any::<backend::frontend::Peer>()),
            T::Job(any::<String>(), any::<Box<runtime::job::Job>>())];
    }
    item! { hwtests::CompareOptions: [Send + Sync + Clone + Debug + Default]
        fields!(T { tolerance: Option<hwtests::Tolerance>, timing: Option<hwtests::TimingOptions>, dump:
            Option<PathBuf>, pictures: bool });
    }
    item! { hwtests::Comparison: [Send + Sync + Clone + Debug + Serialize]
        fields!(T { inputs: Vec<String>, warnings: Vec<String>, validation_messages: Vec<String>, clock:
            Option<hwtests::Clock>, original: Option<hwtests::Timing>, sides: Vec<hwtests::Side> });
        let _: Option<String> = T::method(any::<&T>());
        let _: Vec<[String; 6]> = T::timing_table(any::<&T>());
        let _: Vec<Vec<String>> = T::pass_table(any::<&T>());
    }
    item! { hwtests::ShaderBlame: [Send + Sync + Clone + Debug + Serialize + Display]
        fields!(T { shader: String, blame: hwtests::Blame });
    }
    item! { hwtests::Side: [Send + Sync + Clone + Debug + Serialize]
        fields!(T { label: String, peer: bool, verdict: hwtests::Verdict, timing: Option<hwtests::Timing>, blame:
            Option<hwtests::ShaderBlame> });
    }
    let _: Result<hwtests::Comparison, hwtests::Error> = hwtests::compare(
        any::<&mut hwtests::Executor>(),
        any::<&hwtests::Workload>(),
        any::<&[hwtests::Candidate]>(),
        any::<&hwtests::CompareOptions>(),
    );
    item! { hwtests::Error: [Send + Sync + Clone + Eq + Error + From<runtime::Error> + From<hwtests::isolate::Failure> + From<backend::frontend::Error> + From<runtime::reflect::Error>]
        _ = [T::Input(any::<String>()), T::Unsupported(any::<String>()), T::CouldNotRun(any::<String>()),
            T::Interrupted];
    }
    item! { hwtests::DeviceService: [Send + Sync + Default] }
    item! { hwtests::Executor: [Send]
        let _: Result<Vec<runtime::DeviceInfo>, hwtests::Error> = T::devices(any::<&hwtests::isolate::Isolation>());
        let _: Result<T, hwtests::Error> = T::open(any::<&hwtests::Setup>());
        let _: &runtime::DeviceInfo = T::info(any::<&T>());
        let _: Result<Vec<Vec<u8>>, hwtests::Error> = T::outputs(any::<&mut T>(), any::<&runtime::job::Job>());
    }
    item! { hwtests::Setup: [Send + Sync + Clone + Debug + Default]
        fields!(T { device: Option<String>, validation_layer: bool, isolation: hwtests::isolate::Isolation });
    }
    item! { hwtests::Inputs: [Send + Sync + Clone + Debug + Default + FromStr]
        let _: T = T::assuming(any::<&T>(), any::<&backend::Options>());
        let _: T = T::reseeded(any::<&T>());
    }
    let _: backend::TargetKind = hwtests::target_for(any::<&runtime::DeviceInfo>());
    item! { hwtests::Clock: [Send + Sync + Copy + Debug + Eq + Serialize + Display]
        _ = [T::Device, T::Cpu];
    }
    item! { hwtests::PassShare: [Send + Sync + Clone + Debug + PartialEq + Serialize]
        fields!(T { name: String, share: f64 });
    }
    item! { hwtests::Speedup: [Send + Sync + Copy + Debug + PartialEq + Serialize + Display]
        fields!(T { ratio: f64, low: f64, high: f64 });
        let _: bool = T::is_measurable(any::<&T>());
        let _: bool = T::is_slower_than(any::<&T>(), any::<f64>());
    }
    item! { hwtests::Timing: [Send + Sync + Clone + Debug + PartialEq + Serialize]
        fields!(T { median_ms: f64, p99_ms: f64, fps: f64, speedup: Option<hwtests::Speedup>, pipeline_ms: f64, passes:
            Vec<hwtests::PassShare>, frames_ms: Vec<Vec<f64>> });
    }
    item! { hwtests::TimingOptions: [Send + Sync + Clone + Debug + Default]
        fields!(T { clock: Option<hwtests::Clock>, processes: usize, duration: Duration });
    }
    item! { hwtests::Difference: [Send + Sync + Clone + Debug + PartialEq + Serialize + Display]
        fields!(T { resource: String, place: String, original: String, other: String, error: Option<f64> });
    }
    item! { hwtests::Tolerance: [Send + Sync + Clone + Debug + Default + PartialEq]
        fields!(T { exact: bool, ulp: Option<u64>, rtol: Option<f64>, atol: Option<f64>, nmse: Option<f64> });
        let _: T = T::exact();
    }
    let _: hwtests::Optimizer = any();
    item! { hwtests::Symptom: [Send + Sync + Clone + Debug + Eq + Display]
        _ = [T::Crash(any::<String>()), T::Invalid(any::<String>()), T::Mismatch(any::<String>()),
            T::DriverFailure(any::<String>())];
    }
    item! { hwtests::Reference<'static>: [Send + Sync]
        let _: Result<T, hwtests::Error> = T::record(any::<&mut hwtests::Executor>(), any::<&hwtests::Workload>(),
            any::<&hwtests::Tolerance>());
        let _: Result<hwtests::Verdict, hwtests::Error> = T::check(any::<&mut T>(), any::<&mut hwtests::Executor>(),
            any::<&runtime::job::Job>());
    }
    item! { hwtests::Verdict: [Send + Sync + Clone + Debug + PartialEq + Serialize + Display]
        _ = [T::Identical, T::WithinTolerance { largest: any::<hwtests::Difference>() }, T::Mismatch { first:
            any::<hwtests::Difference>(), count: any::<u64>(), of: any::<u64>() }, T::Inconclusive { reason:
            any::<String>() }, T::Failed { reason: any::<String>() }];
        let _: bool = T::agrees(any::<&T>());
        let _: bool = T::is_fault(any::<&T>());
    }
    item! { hwtests::Workload: [Send + Sync + Clone + Debug + From<runtime::job::Job>]
        fields!(T { job: runtime::job::Job, inputs: Vec<String>, warnings: Vec<String>, tolerance: hwtests::Tolerance
            });
        let _: Result<T, hwtests::Error> = T::load(any::<&Path>(), any::<&backend::frontend::SourceOptions>(),
            any::<&hwtests::Inputs>(), any::<&mut hwtests::Executor>());
        let _: Result<T, hwtests::Error> = T::from_shader(any::<&Path>(), any::<&backend::frontend::SourceOptions>(),
            any::<&hwtests::Inputs>(), any::<&mut hwtests::Executor>());
        let _: Result<hwtests::Candidate, hwtests::Error> = T::candidate(any::<&mut T>(), any::<&Path>(),
            any::<&backend::frontend::SourceOptions>());
    }
    let _: bool = hwtests::is_script(any::<&Path>());

    hwtests::assert_agree("a", "b", "");
    hwtests::assert_optimized_agrees("a", "");
    #[derive(Default)]
    struct Echo;
    impl hwtests::isolate::Service for Echo {
        const NAME: &'static str = "echo";
        type Request = u8;
        type Reply = u8;
        fn handle(&mut self, request: u8) -> u8 {
            request
        }
    }
    let worker = hwtests::isolate::Worker::<Echo>::start(any());
    let _: Result<u8, hwtests::isolate::Failure> = worker.and_then(|mut worker| worker.call(1));
    hwtests::isolate::serve::<Echo>();
}
