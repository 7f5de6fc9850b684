//! Where paths lead, on a real file system.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::{fs, os::unix::fs::symlink};

use foretaste_fs::{paths, repository};

#[test]
fn a_path_resolves_to_the_file_that_writing_to_it_creates() {
    const NAMES: [&str; 5] = ["a", "b", "c", "d", "."];
    let mut random = fastrand::Rng::with_seed(1);
    let mut compared = 0;
    for _ in 0..300 {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().canonicalize().unwrap();
        fs::create_dir(root.join("a")).unwrap();
        let mut any_path = || (0..random.usize(1..3)).map(|_| NAMES[random.usize(..5)]).collect::<Vec<_>>().join("/");
        symlink(any_path(), root.join("b")).unwrap();
        symlink(root.join(any_path()), root.join("c")).unwrap();
        symlink(format!("../{}", any_path()), root.join("a/b")).unwrap();

        let path = root.join(any_path());
        let foreseen = paths::real(&path);
        if fs::write(&path, "").is_ok() {
            assert_eq!(foreseen, path.canonicalize().unwrap(), "{}", path.display());
            compared += 1;
        }
    }
    assert!(compared > 50);
}

#[test]
fn a_loop_of_links_leads_nowhere() {
    let root = tempfile::tempdir().unwrap();
    let link = root.path().join("loop");
    symlink("loop", &link).unwrap();
    assert_eq!(paths::resolve(&link), None);
    assert!(foretaste_fs::update(&link, |_| Ok(Some("text".to_owned()))).is_err());
}

#[test]
fn updating_a_link_writes_the_file_and_keeps_the_link() {
    let root = tempfile::tempdir().unwrap();
    let link = root.path().join("allow.toml");
    symlink("dotfiles/allow.toml", &link).unwrap();
    assert!(foretaste_fs::update(&link, |_| Ok(Some("text".to_owned()))).unwrap());
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(root.path().join("dotfiles/allow.toml")).unwrap(), "text");
}

#[test]
fn a_submodule_is_a_work_tree_but_no_project() {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join("project");
    let submodule = project.join("vendor");
    for folder in [home.path().join(".git"), project.join(".git"), submodule.join("src/.git")] {
        fs::create_dir_all(folder).unwrap();
    }
    fs::write(submodule.join(".git"), "gitdir: ../.git/modules/vendor").unwrap();

    assert_eq!(repository::work_tree(&submodule.join("src")), Some(&*submodule), "an empty `.git` does not count");
    assert_eq!(repository::project_root(&submodule, Some(home.path())), Some(&*project));
    assert_eq!(repository::project_root(&home.path().join("notes"), Some(home.path())), None);
}
