//! The interpreter against a driver.

use spvhone_hwtests::{Executor, Inputs, Reference, Workload};

use crate::common::{in_project, isolated};

#[test]
fn the_interpreter_gives_what_the_device_gives() {
    let (mut setup, mut device) = (isolated(), Executor::open(&isolated()).unwrap());
    setup.device = Some(format!("interpreter:{}", device.info().subgroup_size));
    let mut interpreter = Executor::open(&setup).unwrap();
    let files: Vec<_> = in_project("cli/tests/device_compare/interpreted")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(files.len() >= 3);
    for path in files {
        let workload = Workload::load(&path, &Default::default(), &Inputs::default(), &mut device).unwrap();
        let mut reference = Reference::record(&mut device, &workload, &workload.tolerance).unwrap();
        // On a mismatch the original runs again, now on the interpreter, and so seems not to repeat.
        let verdict = reference.check(&mut interpreter, &workload.job).unwrap();
        assert!(verdict.agrees(), "{}: {verdict}", path.display());
    }
}
