//! How each system spells a path.

use foretaste_fs::System;

#[test]
fn every_spelling_of_a_windows_path_becomes_one() {
    for spelling in [r"C:\Ann Lee\é", "c:/Ann Lee/é", r"C:\Ann Lee/é", "/c:/Ann Lee/é", r"\\?\C:\Ann Lee\é"] {
        assert_eq!(System::Windows.spell(spelling), r"C:\Ann Lee\é", "{spelling}");
    }
    for spelling in [r"\\server\share\a", "//server/share/a", r"\\?\UNC\server\share\a"] {
        assert_eq!(System::Windows.spell(spelling), r"\\server\share\a", "{spelling}");
    }
    assert_eq!(System::Windows.spell("src/main.rs"), r"src\main.rs");
    assert_eq!(System::Windows.spell(r"\\?\C:\console\com.rs"), r"C:\console\com.rs");
}

#[test]
fn a_prefix_stays_where_the_path_would_mean_another_file_without_it() {
    for path in [r"\\?\C:\a\notes.", r"\\?\C:\a \b", r"\\?\C:\nul.txt", r"\\?\C:\Com1\a", r"\\?\Volume{1}\a"] {
        assert_eq!(System::Windows.spell(path), path);
    }
}

#[test]
fn spelling_twice_is_spelling_once_and_unix_paths_are_kept() {
    const PIECES: [&str; 10] = ["/", "\\", r"\\?\", "c:", "D:", "UNC", "é", ".", " ", "nul"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let path: String = (0..random.usize(..7)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let once = System::Windows.spell(&path);
        assert_eq!(System::Windows.spell(&once), once, "{path}");
        assert_eq!(System::Linux.spell(&path), path);
    }
}
