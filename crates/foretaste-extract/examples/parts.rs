//! Prints what is read in an archive or a document: `cargo run --example parts FILE`.

use foretaste_extract::{Content, extract};

fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1) {
        extract(&path, &std::fs::read(&path)?, &mut |part| {
            let place = part.place.join("/");
            match part.content {
                Content::File(bytes) => println!("== {place:?}: a file of {} bytes", bytes.len()),
                Content::Link(target) => println!("== {place:?}: a link to {target:?}"),
                Content::Unread(failure) => println!("== {place:?}: unread: {}", failure.to_string().escape_debug()),
                Content::Text(text) => {
                    println!("== {place:?}");
                    text.lines().for_each(|line| println!("{}", line.escape_debug()));
                }
            }
        });
    }
    Ok(())
}
