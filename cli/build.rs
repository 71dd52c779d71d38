//! On Linux, links the layer as a shared library, and the program so that it starts quickly: a build starts it once for
//! each shader, and loading takes longer than optimizing a small one.

use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Keeps glslang's constructors from the loader, for `src/constructors.rs` to run.
const CONSTRUCTORS_APART: &str = "OVERWRITE_SECTIONS {
    .glslang_constructors : {
        glslang_constructors = .;
        KEEP(*libglslang_sys-*.rlib:*(.init_array))
        glslang_constructors_end = .;
    }
}
";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(defers_constructors)");
    if std::env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(());
    }
    let folder = std::env::var("OUT_DIR")?;
    // Any further symbol would be bound to the application's of the same name, such as its own glslang's.
    std::fs::write(format!("{folder}/layer.map"), "{ global: vkNegotiateLoaderLayerInterfaceVersion; local: *; };")?;
    // The loader unloads a layer with each instance, but ours has state, threads and an exit handler.
    for argument in ["-shared", "-Wl,-z,nodelete", "-Xlinker", &format!("--version-script={folder}/layer.map")] {
        println!("cargo::rustc-link-arg-bin=spvhone-layer={argument}");
    }
    let compiler = cc::Build::new().cpp(true).try_get_compiler()?;
    let archive = |name: &str| -> Result<_> {
        let found = compiler.to_command().arg(format!("-print-file-name={name}")).output()?.stdout;
        // Some distributions package an archive apart, and the compiler then only repeats its name.
        Ok(Some(String::from_utf8(found)?.trim().to_owned()).filter(|path| path.starts_with('/')))
    };
    if let Some(path) = archive("libstdc++.a")? {
        // Alone in a folder, it is found before the shared library. None of its symbols then reach a driver.
        std::fs::write(format!("{folder}/libstdc++.a"), std::fs::read(path)?)?;
        println!("cargo::rustc-link-search=native={folder}");
    }
    if !std::env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().contains("crt-static") {
        // At a fixed address, no table of pointers has to be copied and patched.
        println!("cargo::rustc-link-arg-bin=spvhone=-no-pie");
        // Code that runs at the start, and code that hardly ever runs, each share their pages.
        println!("cargo::rustc-link-arg-bin=spvhone=-Wl,-z,keep-text-section-prefix");
        if let Some(path) = archive("libgcc_eh.a")? {
            for argument in ["-Wl,--whole-archive", &path, "-Wl,--no-whole-archive"] {
                println!("cargo::rustc-link-arg-bin=spvhone={argument}");
            }
        }
    }
    let script = format!("{folder}/constructors.ld");
    std::fs::write(&script, CONSTRUCTORS_APART)?;
    if links_with(&format!("-T{script}"), &folder)? {
        println!("cargo::rustc-link-arg-bin=spvhone=-T{script}");
        println!("cargo::rustc-link-arg-bin=spvhone=-Wl,--wrap=glslang_initialize_process");
        println!("cargo::rustc-cfg=defers_constructors");
    }
    Ok(())
}

/// Whether this build's linker takes an argument. Only LLD takes that script.
fn links_with(argument: &str, folder: &str) -> Result<bool> {
    let (source, flags) = (format!("{folder}/empty.rs"), std::env::var("CARGO_ENCODED_RUSTFLAGS")?);
    std::fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(std::env::var("RUSTC")?);
    rustc.args([&source, "--out-dir", folder, "--target", &std::env::var("TARGET")?]);
    rustc.args(std::env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(flags.split_terminator('\x1f')).arg(format!("-Clink-arg={argument}"));
    Ok(rustc.output()?.status.success())
}
