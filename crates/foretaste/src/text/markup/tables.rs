//! A narrow table cell wraps a sentence over several rows, with borders and other cells between its
//! parts. This pass removes the borders and joins such rows.

use std::ops::Range;

use super::{
    editor::{Editor, lines},
    words::{continues_sentence, plain_words},
};

const BARS: [char; 4] = ['|', '│', '┃', '║'];

/// A line with more cells than this is left alone, which bounds the memory for a row.
const MAX_CELLS: usize = 64;

struct Row {
    line: Range<usize>,
    /// Each cell's text, without the spaces around it.
    cells: Vec<Range<usize>>,
    /// The cell that goes on from the row above, if one does.
    continued: Option<usize>,
}

pub(super) fn flatten(editor: &mut Editor) {
    let text = editor.text;
    // The end of a row is edited only once the next line shows whether the two are joined.
    let mut open: Option<Row> = None;
    for (start, line) in lines(text) {
        let border = is_border(line);
        let mut row = if border { None } else { parse_row(start, line) };
        if let Some(above) = open.take() {
            let column = row.as_ref().and_then(|row| wrapped_column(text, &above, row));
            if let (Some(mut below), Some(column)) = (row.take_if(|_| column.is_some()), column) {
                join(editor, &above, &below, column);
                below.continued = Some(column);
                open = Some(below);
                continue;
            }
            close(editor, &above);
        }
        if border {
            editor.delete(start..text.len().min(start + line.len() + 1));
        } else if let Some(row) = row {
            let first = row.cells.iter().find(|cell| !cell.is_empty()).map_or(start, |cell| cell.start);
            editor.delete(start..first);
            open = Some(row);
        }
    }
    if let Some(row) = open {
        close(editor, &row);
    }
}

/// `+---+---+`, `|:--|--:|` or `├───┼───┤`.
fn is_border(line: &str) -> bool {
    let is_box_drawing = |c: char| ('\u{2500}'..='\u{257F}').contains(&c);
    line.len() >= 3
        && line.starts_with(|c| matches!(c, '+' | '|') || is_box_drawing(c))
        && line.ends_with(|c| matches!(c, '+' | '|') || is_box_drawing(c))
        && line.chars().all(|c| matches!(c, '+' | '|' | '-' | '=' | ':' | ' ') || is_box_drawing(c))
}

fn parse_row(start: usize, line: &str) -> Option<Row> {
    let bar = line.chars().next().filter(|c| BARS.contains(c))?;
    let inside = line[bar.len_utf8()..].strip_suffix(bar)?;
    let mut cells = Vec::new();
    let mut at = start + bar.len_utf8();
    for cell in inside.split(bar) {
        if cells.len() == MAX_CELLS {
            return None;
        }
        let first = at + cell.len() - cell.trim_start().len();
        cells.push(first..first + cell.trim().len());
        at += cell.len() + bar.len_utf8();
    }
    cells.iter().any(|cell| !cell.is_empty()).then_some(Row { line: start..start + line.len(), cells, continued: None })
}

/// The one column in which `below` goes on with a sentence of `above`. Its other cells must say
/// nothing new: they are empty, a number, or the same as the cell above.
fn wrapped_column(text: &str, above: &Row, below: &Row) -> Option<usize> {
    if above.cells.len() != below.cells.len() {
        return None;
    }
    let cell = |row: &Row, column: usize| &text[row.cells[column].clone()];
    let mut new = (0..below.cells.len()).filter(|&column| {
        cell(below, column) != cell(above, column) && !cell(below, column).bytes().all(|byte| byte.is_ascii_digit())
    });
    let column = new.next().filter(|_| new.next().is_none())?;
    let wraps = match above.continued {
        Some(continued) => continued == column,
        // A column of single words is a list.
        None => cell(above, column).contains(' '),
    };
    (wraps && continues_sentence(cell(above, column), cell(below, column))).then_some(column)
}

/// Makes one sentence of a column's two cells. The cells between them move to the appendix.
fn join(editor: &mut Editor, above: &Row, below: &Row, column: usize) {
    let between = above.cells[column].end..below.cells[column].start;
    editor.replace(between, " ");
    for cell in above.cells[column + 1..].iter().chain(&below.cells[..column]) {
        editor.append(cell.clone(), &plain_words(&editor.text[cell.clone()]));
    }
}

/// Removes the border and any empty cells from the end of a row.
fn close(editor: &mut Editor, row: &Row) {
    if let Some(last) = row.cells.iter().rfind(|cell| !cell.is_empty()) {
        editor.delete(last.end..row.line.end);
    }
}
