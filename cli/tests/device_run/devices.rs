//! Listing and choosing devices.

use serde_json::Value;

use crate::{DOUBLE, Folder, printed, run, spvhone};

#[test]
fn a_listed_device_can_be_chosen_by_its_index_or_by_part_of_its_name() {
    let list: Value = serde_json::from_slice(&spvhone("devices").arg("--json").output().unwrap().stdout).unwrap();
    let index = list["default"].as_u64().unwrap() as usize;
    let name = list["devices"][index]["name"].as_str().unwrap();
    assert_eq!(list["version"], 1);
    assert!(printed(&mut spvhone("devices"), 0).contains(&format!("{index}: {name} (default)\n")));
    for wanted in [index.to_string(), name[1..].to_uppercase(), "all".into()] {
        assert!(run(DOUBLE, &["--device", &wanted], 0).contains(&format!("device {index}: {name}")), "{wanted}");
    }
    let refusal = run(DOUBLE, &["--device", "toaster"], 2);
    assert!(refusal.contains("no device matches \"toaster\"") && refusal.contains(name), "{refusal}");
}

#[test]
fn without_a_driver_the_user_learns_how_to_get_one() {
    let folder = Folder::with(&[("a.amber", DOUBLE)]);
    for (set, unset) in [("VK_DRIVER_FILES", "VK_ICD_FILENAMES"), ("VK_ICD_FILENAMES", "VK_DRIVER_FILES")] {
        for command in [&mut spvhone("devices"), spvhone("run").arg(folder.as_ref())] {
            let text = printed(command.env(set, folder.path("absent.json")).env_remove(unset), 3);
            assert!(text.contains("apt install libvulkan1 mesa-vulkan-drivers"), "{text}");
        }
    }
}
