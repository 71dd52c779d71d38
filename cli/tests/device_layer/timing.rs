//! `compare` on a whole application.

use crate::common::{Folder, assert_says, printed};
use crate::on_app;

#[test]
fn each_pipeline_and_the_whole_get_a_speedup_with_an_interval() {
    let folder = Folder::empty();
    let text = printed(&mut on_app(&folder, "compare --runs 2 --json=c.json", "resubmitted,draw"), 0);
    assert_says(&text, "no outputs were compared");
    assert_eq!(text.matches("way draw: right").count(), 6, "{text}");
    let json = folder.json("c.json");
    assert_eq!((&json["outputs_compared"], json["pipelines"].as_array().unwrap().len()), (&false.into(), 2));
    let [low, ratio, high] = ["low", "ratio", "high"].map(|name| json["total"]["speedup"][name].as_f64().unwrap());
    assert!(low < ratio && ratio < high, "{json}");
}

#[test]
fn an_application_that_fails_is_not_compared() {
    let folder = Folder::empty();
    let text = printed(on_app(&folder, "compare", "plain").env("APP_END", "9"), 9);
    assert_says(&text, "the application exited with 9 on its original shaders");
    assert_says(
        &printed(&mut on_app(&folder, "compare --html a.html", "plain"), 2),
        "does not apply to an application",
    );
}
