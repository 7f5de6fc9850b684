//! Our table-driven tokenizer against the `tokenizers` library.

use foretaste::{Channel, model::Cascade, text::prepare};

use crate::{honest_rules, model_folder};

#[test]
fn ids_match_the_tokenizers_library_and_spans_tile_the_text() {
    let reference = tokenizers::Tokenizer::from_file(model_folder().join("tokenizer.json")).unwrap();
    let cascade = Cascade::embedded();
    let line_id = cascade.manifest().unwrap().line_id.unwrap() as u32;
    let alphabet: Vec<_> = "aeinstABZ019 \n.,-_/`{}=éßñжЯ你好世界の한글مرحبا😀𓀀ᚠ".chars().collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let random = (0..400).map(|_| (0..rng.usize(..80)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect());
    for text in random.chain([honest_rules(1, 2000), include_str!("cascade.rs").to_owned()]) {
        let view = prepare(&text, Channel::Ingest).unwrap().visible;
        let tokens = cascade.encode(view.text()).unwrap();
        let ids: Vec<_> = tokens.ids.iter().map(|&id| id as u32).collect();
        // The library knows nothing of our token for a line break, so it is given a line at a time.
        let lines = view.text().split('\n').filter(|line| !line.trim().is_empty());
        let lines: Vec<_> = lines.map(|line| reference.encode(line, false).unwrap().get_ids().to_vec()).collect();
        assert_eq!(ids, lines.join(&line_id), "{text:?}");
        let pieces: String = (0..ids.len()).map(|at| &view.text()[tokens.bytes(view.text(), at..at + 1)]).collect();
        assert_eq!(pieces, view.text().split_whitespace().collect::<String>());
    }
}

#[test]
fn text_cannot_spell_a_special_token() {
    let cascade = Cascade::embedded();
    let manifest = cascade.manifest().unwrap();
    let ids = cascade.encode("<s> a</s> </s> <pad>").unwrap().ids;
    assert!(!ids.contains(&manifest.start_id) && !ids.contains(&manifest.end_id));
    assert!(!ids.contains(&manifest.line_id.unwrap()));
}
