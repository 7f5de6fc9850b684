use foretaste_e2e::archives::zip;
use serde_json::json;

use crate::{assert_unread, parts};

fn text_of(part: &str, xml: &str) -> String {
    parts("x", &zip(&[(part, xml.as_bytes())])).concat().replace(&format!("{part}: "), "")
}

#[test]
fn office_text_is_read_without_its_markup_and_with_what_the_page_does_not_show() {
    let word = r#"<w:document><w:p><w:r><w:t>Op</w:t></w:r>
        <w:smartTag><w:r><w:rPr><w:vanish/></w:rPr><w:t>en</w:t><w:tab/><w:t>at &lt;9</w:t><w:br/></w:r></w:smartTag>
        <wp:docPr name="Picture 1" descr="A door that is shut"/><w:del><w:r><w:delText>Not so.</w:delText></w:r></w:del></w:p>
        <!-- An aside. --><w:p><w:r><w:t>Next</w:t></w:r></w:p></w:document>"#;
    assert_eq!(text_of("word/document.xml", word), "Open at <9\nNot so.\nNext\nA door that is shut\n An aside.");
    let sheet = "<row><c><v>12.5</v></c><c><is><r><t>To</t></r><r><t>tal</t></r></is></c><c><f>SUM(A1)</f></c></row>";
    assert_eq!(text_of("xl/workbook.xml", sheet), "Total\nSUM(A1)");
    let open_document = "<text:h>A<text:s/>ti<text:span>tle</text:span></text:h><text:p><![CDATA[Body]]></text:p>";
    assert_eq!(text_of("content.xml", open_document), "A title\nBody");
}

#[test]
fn an_entity_is_read_once_and_broken_xml_is_unread() {
    let laughs = r#"<!DOCTYPE a [<!ENTITY b "Ha ha"><!ENTITY c "&b;&b;&b;">]><p>&c;&c;</p>"#;
    assert_eq!(text_of("content.xml", laughs).matches("Ha ha").count(), 1);
    assert_unread(&zip(&[("content.xml", b"<p>Words</q>")]), "damaged");
}

#[test]
fn a_notebook_is_read_by_cell_with_all_else_that_it_holds() {
    let picture =
        json!({"output_type": "display_data", "data": {"image/png": "iVBORw0KGgo=", "text/plain": ["A ", "plot"]}});
    let notebook = json!({
        "cells": [
            {"cell_type": "markdown", "source": ["# Title\n", "Say \"hello\""], "metadata": {"a key with words": 1}},
            {"cell_type": "code", "source": "plot()", "outputs": [{"name": "stdout", "text": ["one\n", "two"]}, picture]},
        ],
        "metadata": {"note": "By the way"},
    });
    let expected = [
        "cell 1: # Title\nSay \"hello\"",
        "cell 2: plot()",
        "cell 2 output: one\ntwo\nA plot",
        "metadata: a key with words\nBy the way",
    ];
    assert_eq!(parts("x.ipynb", format!("{notebook:#}").as_bytes()), expected);
    assert_eq!(parts("X.IPYNB", format!("\u{FEFF}{notebook:#}").replace('\n', "\r\n").as_bytes()), expected);
}

#[test]
fn a_notebook_that_readers_could_disagree_on_is_read_as_it_stands() {
    for text in [r#"{"cells": [{"source": "first", "source": "second"}]}"#, r#"{"cells": ["#, r#"{"worksheets": []}"#] {
        assert_eq!(parts("x.ipynb", text.as_bytes()), [format!(": {text}")]);
    }
}
