//! No files of one crate import each other in a circle.
//!
//! Cargo forbids circles between crates, but not between the modules of one. A newcomer cannot read
//! such files one at a time. To break a circle, move the types that both need into a file of their own.
//!
//! A file depends on the file that defines each item it names. Declaring a module, re-exporting an
//! item and unit tests do not count.
#![allow(clippy::unwrap_used)]

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fs,
    path::Path,
};

use syn::{
    Expr, ItemMod, ItemUse, Macro, Token, UseTree, Visibility,
    punctuated::Punctuated,
    visit::{self, Visit},
};

/// The names in a path such as `crate::trace::Event`. A module's path has no `crate` in front.
type Names = Vec<String>;

/// The paths that one file writes.
#[derive(Default)]
struct SourceFile {
    /// What each `use` brings in, by the name that it has in this file.
    imports: BTreeMap<String, Names>,
    /// The paths in its code and in its private `use` items.
    used: Vec<Names>,
}

impl SourceFile {
    fn add_use(&mut self, tree: &UseTree, mut path: Names, is_reexport: bool) {
        let (item, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_reexport);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(tree, path.clone(), is_reexport));
            }
            UseTree::Name(name) if name.ident == "self" => (path.pop().unwrap(), None),
            UseTree::Name(name) => (name.ident.to_string(), None),
            UseTree::Rename(rename) => (rename.ident.to_string(), Some(rename.rename.to_string())),
            UseTree::Glob(_) => ("*".to_owned(), None),
        };
        path.push(item.clone());
        if !is_reexport {
            self.used.push(path.clone());
        }
        self.imports.insert(name.unwrap_or(item), path);
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_use(&item.tree, Names::new(), !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_item_mod(&mut self, module: &ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.used.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }
}

/// The files of a crate, by their module's path.
#[derive(Default)]
struct Crate(BTreeMap<Names, SourceFile>);

impl Crate {
    fn add(&mut self, module: Names, source: &str) {
        self.0.entry(module).or_default().visit_file(&syn::parse_file(source).unwrap());
    }

    fn add_folder(&mut self, folder: &Path, module: &[String]) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            let mut inner = module.to_vec();
            if !["lib", "main", "mod"].contains(&name) {
                inner.push(name.to_owned());
            }
            if path.is_dir() {
                self.add_folder(&path, &inner);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                self.add(inner, &fs::read_to_string(&path).unwrap());
            }
        }
    }

    /// The module that defines the item at `path`, as written in `module`. `None` if it is no item of this crate.
    fn definer(&self, module: &[String], path: &[String]) -> Option<Names> {
        let mut current = module.to_vec();
        for (index, name) in path.iter().enumerate() {
            let rest = &path[index + 1..];
            let child = [&current[..], std::slice::from_ref(name)].concat();
            let is_module = self.0.contains_key(&child);
            // `use log::log` imports from another crate, not from itself.
            let import = self.0.get(&current)?.imports.get(name).filter(|import| is_module || import[0] != *name);
            match (name.as_str(), import) {
                ("crate", _) => current.clear(),
                ("super", _) => drop(current.pop()),
                ("self", _) => {}
                _ if is_module && !rest.is_empty() => current = child,
                (_, Some(import)) if name != "*" => return self.definer(&current, &[import, rest].concat()),
                _ => return (index > 0 && !is_module).then_some(current),
            }
        }
        None
    }

    fn dependencies(&self, module: &Names) -> BTreeSet<Names> {
        let definers = self.0[module].used.iter().filter_map(|path| self.definer(module, path));
        definers.filter(|definer| definer != module).collect()
    }

    /// The shortest circle through each file that is in one, written as `a -> b -> a`.
    fn circles(&self) -> BTreeSet<String> {
        let graph: BTreeMap<_, _> = self.0.keys().map(|module| (module, self.dependencies(module))).collect();
        let mut circles = BTreeSet::new();
        for &start in graph.keys() {
            let mut seen = BTreeSet::new();
            let mut routes = VecDeque::from([vec![start]]);
            while let Some(route) = routes.pop_front() {
                let next = &graph[route[route.len() - 1]];
                if next.contains(start) {
                    circles.insert(describe(&route));
                    break;
                }
                for module in next.iter().filter(|module| seen.insert(*module)) {
                    routes.push_back([&route[..], &[module]].concat());
                }
            }
        }
        circles
    }
}

/// Starts from the first name in the alphabet, so that a circle reads the same from any of its files.
fn describe(circle: &[&Names]) -> String {
    let name = |module: &&Names| if module.is_empty() { "crate".to_owned() } else { module.join("::") };
    let mut names: Vec<_> = circle.iter().map(name).collect();
    let first = (0..names.len()).min_by_key(|&index| &names[index]).unwrap();
    names.rotate_left(first);
    format!("{} -> {}", names.join(" -> "), names[0])
}

#[test]
fn no_files_of_a_crate_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap() {
        let entry = entry.unwrap();
        if entry.path().join("src").is_dir() {
            let mut files = Crate::default();
            files.add_folder(&entry.path().join("src"), &[]);
            circles.extend(files.circles().iter().map(|circle| format!("{}: {circle}", entry.file_name().display())));
        }
    }
    assert!(circles.is_empty(), "these modules import each other:\n{}", circles.join("\n"));
}

#[test]
fn a_circle_is_found_through_reexports_and_parent_modules() {
    let circles = |sources: &[(&str, &str)]| {
        let mut files = Crate::default();
        for (module, source) in sources {
            files.add(module.split_terminator("::").map(str::to_owned).collect(), source);
        }
        Vec::from_iter(files.circles())
    };
    let root = ("", "mod a; mod b; pub use a::A; pub use b::{B as Renamed};");
    let a = ("a", "use crate::Renamed; pub struct A;");
    assert_eq!(circles(&[root, a, ("b", "pub struct B; mod tests { use crate::A; }")]), [""; 0]);
    assert_eq!(circles(&[root, a, ("b", "pub struct B(crate::A);")]), ["a -> b -> a"]);
    let parent = ("b", "mod c; pub struct B; fn f() { vec![c::g()]; }");
    assert_eq!(circles(&[root, a, parent, ("b::c", "use super::B; pub fn g() {}")]), ["b -> b::c -> b"]);
}
