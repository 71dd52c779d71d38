//! What `exec` promises around the shaders: the application's own streams and code, the cache, and the flags for faults.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::common::{Folder, all_text, assert_says, printed};
use crate::{APP_ARGUMENTS, app, files, in_shell, on_app, spoiled};

#[test]
fn arguments_streams_and_the_exit_code_are_the_applications() {
    let folder = Folder::empty();
    for arguments in ["exec", "profile", "capture -o c"] {
        let mut command = in_shell(&folder, arguments, r#"cat; printf '%s|' "$@" "$OWN"; echo late >&2; exit 7"#);
        command.args(["--help", "a é"]).env("OWN", "own");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"typed|").unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), "typed|--help|a é|own|".as_bytes()));
        assert!(
            output.stderr.starts_with(b"late\nspvhone: the application created no device"),
            "{}",
            all_text(&output)
        );
    }
    assert_says(&printed(&mut in_shell(&folder, "exec", "kill -TERM $$"), 143), "was ended by SIGTERM");
    assert_says(&printed(&mut folder.spvhone("exec -- ./none"), 2), "cannot start ./none");
}

#[test]
fn child_processes_are_covered() {
    let folder = Folder::empty();
    let mut command = in_shell(&folder, "exec", r#"APP_WAYS=plain "$@" & APP_WAYS=plain,draw "$@"; wait"#);
    let text = printed(command.arg(app()).args(APP_ARGUMENTS), 0);
    assert!(text.ends_with("spvhone: 3 shaders optimized, 0 unchanged\n"), "{text}");
}

#[test]
fn the_variables_alone_do_the_same() {
    let folder = Folder::empty();
    let variables = printed(folder.spvhone("exec --env --cache kept").env("XDG_CACHE_HOME", folder.path("a b")), 0);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"APP_WAYS=plain {} "$@""#, variables.trim()), "sh"]).arg(app()).args(APP_ARGUMENTS);
    assert_says(&printed(&mut shell, 0), "spvhone: 1 shaders optimized, 0 unchanged");
    assert_eq!(files(&folder, "kept", "").len(), 1);
}

#[test]
fn only_and_skip_narrow_a_fault_to_one_shader() {
    let folder = Folder::empty();
    printed(&mut on_app(&folder, "exec --dump dump", "plain"), 0);
    let before = files(&folder, "dump", ".before.spv").remove(0);
    let id = before.file_name().unwrap().to_str().unwrap().replace(".before.spv", "");
    folder.write(&format!("own/{id}.spv"), spoiled(&std::fs::read(before).unwrap()));
    let run =
        |flags: String, code| printed(&mut on_app(&folder, &format!("exec --replace own {flags}"), "plain,draw"), code);
    assert_says(&run(format!("--only {}", &id[..12]), 101), "1 shaders optimized, 2 unchanged: 2 left out by --only");
    assert_says(&run(format!("--strict --skip {}", id.to_uppercase()), 0), "2 shaders optimized, 1 unchanged");
    folder.write(&format!("own/{id}.spv"), "no module");
    assert_says(&run(String::new(), 0), ".spv is not used");
}

#[test]
fn the_cache_is_used_and_mended_and_may_be_out_of_reach() {
    let folder = Folder::with(&[("file", "")]);
    let run = |flags: &str| printed(&mut on_app(&folder, &format!("exec {flags}"), "plain"), 0);
    run("--cache kept");
    let entry = files(&folder, "kept", "").remove(0);
    let (whole, date) = (std::fs::read(&entry).unwrap(), entry.metadata().unwrap().modified().unwrap());
    assert!(!run("--cache kept").contains("cache") && entry.metadata().unwrap().modified().unwrap() == date);
    std::fs::write(&entry, spoiled(&whole)).unwrap();
    assert_says(&run("--cache kept"), "a damaged entry of the cache");
    assert_eq!(std::fs::read(&entry).unwrap(), whole);
    run("--cache kept --fast-math");
    assert_eq!(files(&folder, "kept", "").len(), 2);
    let text = run("--cache file/inner");
    assert!(text.contains("cannot be written") && text.contains("1 shaders optimized"), "{text}");
}

#[test]
fn the_optimizer_gets_what_the_device_has() {
    let folder = Folder::empty();
    let optimized = |kind: &str| {
        let mut command = on_app(&folder, &format!("exec --strict --target cpu --dump {kind}"), "plain");
        command.envs([("APP_DEVICE", kind), ("APP_DEFINE", "MORE")]);
        let text = printed(command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"), 0);
        assert!(text.contains("way plain: right") && !text.contains("Validation"), "{text}");
        let words = spvhone_frontend::read_binary(&files(&folder, kind, ".after.spv")[0]).unwrap();
        let code = spvhone_frontend::disassemble(&words).unwrap();
        assert_says(&code, "OpUDot");
        code.contains("OpBranchConditional")
    };
    // Only with bounds checks may the guarded load run for all.
    assert_eq!(["plain", "older", "robust"].map(optimized), [true, true, false]);
}
