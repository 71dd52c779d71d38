//! On Linux, links the layer as a shared library, and glslang's C++ library statically: loading that takes longer than
//! optimizing a small shader.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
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
    let found = String::from_utf8(compiler.to_command().arg("-print-file-name=libstdc++.a").output()?.stdout)?;
    // Some distributions package the archive apart, and the compiler then only repeats its name.
    let archive = std::path::Path::new(found.trim());
    if archive.is_absolute() {
        // Alone in a folder, it is found before the shared library. None of its symbols then reach a driver.
        std::fs::write(format!("{folder}/libstdc++.a"), std::fs::read(archive)?)?;
        println!("cargo::rustc-link-search=native={folder}");
    }
    Ok(())
}
