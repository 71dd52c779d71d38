//! The shape of the workspace: imports run one way, and every dependency is used.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use syn::visit::Visit;

/// Module names from the crate's root down, or those and then an item's.
type Route = Vec<String>;

fn packages() -> Vec<Value> {
    let output = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["packages"].as_array().unwrap().clone()
}

fn folder_of(package: &Value) -> PathBuf {
    Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap().into()
}

fn sources(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().map(|entry| entry.into_path());
    files.filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
}

#[test]
fn every_dependency_is_used() {
    let mut unused = Vec::new();
    for package in packages() {
        let folder = folder_of(&package);
        for dependency in package["dependencies"].as_array().unwrap() {
            let name = dependency["name"].as_str().unwrap().replace('-', "_");
            let users = match dependency["kind"].as_str() {
                None => folder.join("src"),
                Some("build") => folder.join("build.rs"),
                _ => folder.clone(),
            };
            let uses =
                [format!("{name}::"), format!("use {name} as"), format!("\"{name}\")]"), format!("crate {name}")];
            let is_user =
                |path| std::fs::read_to_string(path).is_ok_and(|text| uses.iter().any(|way| text.contains(way)));
            if !sources(&users).any(is_user) {
                unused.push(format!("{name} in {}", package["name"]));
            }
        }
    }
    assert_eq!(unused, [""; 0]);
}

/// What one file says, outside its tests.
#[derive(Default)]
struct Module {
    /// What each imported name stands for. A glob has the name `*`.
    imports: Vec<(String, Route)>,
    /// The paths and the names in its code.
    paths: Vec<Route>,
    defined: BTreeSet<String>,
}

impl Module {
    fn import(&mut self, tree: &syn::UseTree, before: &[String]) {
        let with = |ident: &syn::Ident| [before, &[ident.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.import(&path.tree, &with(&path.ident)),
            syn::UseTree::Name(name) if name.ident == "self" => {
                self.imports.push((before[before.len() - 1].clone(), before.into()))
            }
            syn::UseTree::Name(name) => self.imports.push((name.ident.to_string(), with(&name.ident))),
            syn::UseTree::Rename(name) => self.imports.push((name.rename.to_string(), with(&name.ident))),
            syn::UseTree::Glob(_) => self.imports.push(("*".into(), before.into())),
            syn::UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(tree, before)),
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Mod(module) if module.ident == "tests" => return,
            syn::Item::Use(import) => return self.import(&import.tree, &[]),
            syn::Item::Struct(syn::ItemStruct { ident, .. })
            | syn::Item::Enum(syn::ItemEnum { ident, .. })
            | syn::Item::Trait(syn::ItemTrait { ident, .. })
            | syn::Item::Type(syn::ItemType { ident, .. })
            | syn::Item::Const(syn::ItemConst { ident, .. }) => _ = self.defined.insert(ident.to_string()),
            syn::Item::Fn(function) => _ = self.defined.insert(function.sig.ident.to_string()),
            _ => {}
        }
        syn::visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

struct Crate(BTreeMap<Route, Module>);

impl Crate {
    fn new(files: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        let read = |(path, text): (PathBuf, String)| {
            let mut route: Route = path.with_extension("").iter().map(|part| part.to_string_lossy().into()).collect();
            route.pop_if(|last| ["lib", "main", "mod"].contains(&last.as_str()));
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&text).unwrap());
            (route, module)
        };
        Crate(files.into_iter().map(read).filter(|(route, _)| !route.contains(&"tests".into())).collect())
    }

    /// The module that defines what a path names, through any re-exports. `None` outside the crate.
    fn home(&self, from: &[String], path: &[String], depth: usize) -> Option<Route> {
        let Some((first, rest)) = path.split_first().filter(|_| depth < 16) else { return Some(from.into()) };
        let (module, child) = (self.0.get(from)?, [from, std::slice::from_ref(first)].concat());
        let through = |import: &[String], rest: &[String]| self.home(from, &[import, rest].concat(), depth + 1);
        let imported = module.imports.iter().find(|(name, route)| name == first && route[0] != *first);
        match first.as_str() {
            "crate" => self.home(&[], rest, depth + 1),
            "self" => self.home(from, rest, depth + 1),
            "super" => self.home(from.split_last()?.1, rest, depth + 1),
            _ if self.0.contains_key(&child) => self.home(&child, rest, depth + 1),
            _ if module.defined.contains(first) => Some(from.into()),
            _ if let Some((_, import)) = imported => through(import, rest),
            _ => {
                let globs = module.imports.iter().filter(|(name, route)| name == "*" && route[0] != *first);
                globs.filter(|_| depth < 6).find_map(|(_, glob)| through(glob, path))
            }
        }
    }

    /// Each cycle among the children of one module, where a child stands for all that is in it.
    ///
    /// The parts of a folder may use what its own file defines, as the methods of one type in several files do. The
    /// root of a crate is no such folder, and takes part as `crate`.
    fn cycles(&self) -> Vec<String> {
        let mut edges: BTreeMap<Route, BTreeSet<Route>> = BTreeMap::new();
        for (from, module) in &self.0 {
            let imports = module.imports.iter().map(|(_, route)| route).filter(|_| !from.is_empty());
            for to in imports.chain(&module.paths).filter_map(|path| self.home(from, path, 0)) {
                let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
                if *from != to && (shared == 0 || shared < from.len().min(to.len())) {
                    let child = |route: &Route| route.iter().take(shared + 1).cloned().collect();
                    edges.entry(child(from)).or_default().insert(child(&to));
                }
            }
        }
        let reaches = |from: &Route, to: &Route| {
            let (mut seen, mut work) = (BTreeSet::new(), vec![from]);
            while let Some(next) = work.pop() {
                work.extend(edges.get(next).into_iter().flatten().filter(|&other| seen.insert(other)));
            }
            seen.contains(to)
        };
        let name = |route: &Route| if route.is_empty() { "crate".into() } else { route.join("::") };
        let all = edges.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)));
        all.filter(|(from, to)| reaches(to, from))
            .map(|(from, to)| format!("{} uses {}", name(from), name(to)))
            .collect()
    }
}

#[test]
fn a_cycle_is_found_through_a_re_export() {
    let files = [
        ("lib.rs", "mod a; mod b; mod c; pub use a::*;"),
        ("a.rs", "pub struct A(crate::b::inner::B);"),
        ("b/mod.rs", "pub mod inner;"),
        ("b/inner.rs", "use crate::A; pub struct B;"),
        ("c.rs", "use crate::A;"),
    ];
    assert_eq!(Crate::new(files.map(|(path, text)| (path.into(), text.into()))).cycles(), ["a uses b", "b uses a"]);
}

#[test]
fn imports_run_one_way() {
    let mut cycles = Vec::new();
    for package in packages() {
        let root = folder_of(&package).join("src");
        let read = |path: PathBuf| (path.strip_prefix(&root).unwrap().into(), std::fs::read_to_string(&path).unwrap());
        let found = Crate::new(sources(&root).map(read)).cycles();
        cycles.extend(found.into_iter().map(|cycle| format!("{}: {cycle}", package["name"])));
    }
    assert!(cycles.is_empty(), "{}", cycles.join("\n"));
}
