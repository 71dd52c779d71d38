//! RADV's compile-only device, which gives the statistics of an AMD chip without the GPU.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Error;

/// Where Vulkan drivers are registered on Linux.
const MANIFEST_FOLDERS: [&str; 3] = ["/usr/share/vulkan/icd.d", "/usr/local/share/vulkan/icd.d", "/etc/vulkan/icd.d"];

/// The variables under which the only device is that for this chip.
pub fn environment(gpu: &str) -> Result<[(OsString, OsString); 3], Error> {
    let manifests = manifests().ok_or_else(|| unavailable("RADV is not installed"))?;
    Ok([
        ("RADV_FORCE_FAMILY".into(), gpu.to_ascii_lowercase().into()),
        ("VK_DRIVER_FILES".into(), manifests.clone()),
        ("VK_ICD_FILENAMES".into(), manifests),
    ])
}

/// RADV's manifests: those that the environment names, or else the installed ones.
fn manifests() -> Option<OsString> {
    let is_radv = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("radeon"));
    let lists = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].into_iter().filter_map(std::env::var_os);
    let mut found: Vec<_> =
        lists.flat_map(|list| std::env::split_paths(&list).collect::<Vec<_>>()).filter(is_radv).collect();
    if found.is_empty() {
        let installed = MANIFEST_FOLDERS.iter().flat_map(std::fs::read_dir).flatten().flatten();
        found = installed.map(|entry| entry.path()).filter(is_radv).collect();
    }
    std::env::join_paths(found).ok().filter(|list| !list.is_empty())
}

pub fn unavailable(cause: &str) -> Error {
    Error::CouldNotRun(format!(
        "--gpu needs the compile-only device of RADV, which Mesa has up to 25.3 and dropped in 26.0. Install such a \
         Mesa (Debian 12 and 13, Ubuntu 24.04: apt install mesa-vulkan-drivers), or name its radeon_icd JSON file in \
         VK_DRIVER_FILES. The cause: {cause}"
    ))
}
