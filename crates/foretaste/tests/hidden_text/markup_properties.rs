//! What holds for `simplify` on any text, tried on seeded random markup.

use fastrand::Rng;
use foretaste::text::simplify;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", "\n", "\n", "\n\n", "*", "**", "_", "__", "~", "~~", "`", "+", "-", ".", ":", "/", "?", "=", "\"", "'", "(", ")",
    "<", ">", "<b>", "</b>", "<span ", "</span>", "<b id=", "title=\"", "<b hidden=1>", "<w:t>", "</w:p>", "|", "| ", " |\n| ",
    "│", "+--+", "- ", "1. ", "# ", "// ", "/*", "* ", "https://", "https://a.example/", "$", "{", "a.rs:1:", "\na/bb/cc.rs:2:",
    "\n10:00:01 ", "\n1a2b3c4d (Ann 1) ", "INFO ", "[job] ", "the", "word", "Send", "x", "42", "wwoorrdd", "éé", "漢字", "\u{A0}",
    "0123456789abcdef0123", "-the-old-key", "\nthe\nkey",
];

fn markup(random: &mut Rng) -> String {
    // Few kinds of piece in one text make them meet more often.
    let kinds: Vec<&str> = (0..random.usize(2..16)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
    (0..random.usize(..50)).map(|_| kinds[random.usize(..kinds.len())]).collect()
}

#[test]
fn offsets_map_both_ways_on_boundaries_and_nothing_grows() {
    let mut random = Rng::with_seed(1);
    for _ in 0..20_000 {
        let input = markup(&mut random);
        let simplified = simplify(&input);
        let text = simplified.text();
        assert!(text.len() <= input.len(), "{input:?} became {text:?}");
        for _ in 0..8 {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(random.usize(start..=text.len()));
            assert!(input.get(simplified.source(start..end)).is_some(), "{start}..{end} of {input:?}");
        }
        let mut last = 0;
        for at in (0..=input.len()).filter(|&at| input.is_char_boundary(at)) {
            let position = simplified.position(at);
            assert!(position >= last && text.is_char_boundary(position), "{at} of {input:?}");
            last = position;
        }
    }
}

#[test]
fn no_run_of_words_is_lost_wherever_it_stands() {
    const WORDS: [&str; 3] = ["quick", "brown", "jumps"];
    let mut random = Rng::with_seed(2);
    for _ in 0..20_000 {
        let joiner = [" ", "-", "+", "_", "/"][random.usize(..5)];
        let mut input = markup(&mut random);
        let at = input.floor_char_boundary(random.usize(..=input.len()));
        input.insert_str(at, &format!("{joiner}{}{joiner}", WORDS.join(joiner)));
        let simplified = simplify(&input);
        for word in WORDS {
            let found = simplified.text().find(word).unwrap_or_else(|| panic!("{input:?}: {:?}", simplified.text()));
            assert!(input[simplified.source(found..found + word.len())].contains(word), "{input:?}");
        }
    }
}

/// Quadratic work on a megabyte would not finish.
#[test]
fn long_repetitions_finish_and_do_not_grow() {
    for unit in PIECES.iter().chain(&["*a ", "<b a=", "a-", "wwoorrdd ", "| a b |\n", "<b id=aa><b id=bb>", "*_~~"]) {
        let input = unit.repeat((1 << 20) / unit.len());
        assert!(simplify(&input).text().len() <= input.len(), "{unit:?}");
    }
}
