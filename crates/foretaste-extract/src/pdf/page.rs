//! Follows the drawing commands of a page, and writes down the text that they show.
//!
//! The parser's own extraction will not do for hostile files. It passes over forms, which can hold all of a page's
//! text, and stops without a word at a command that it cannot parse, where a viewer goes on.

use std::{collections::HashMap, mem, rc::Rc};

use lopdf::{
    Dictionary, Document, Object, ObjectId, Stream,
    content::{Content, Operation},
    decode_text_string,
};

use super::{
    font::{Font, number},
    load,
};
use crate::{budget::Budget, part::Failure};

/// A command that is put after the last one, to show that the parser got there.
const LAST_COMMAND: &str = "EndOfCommands";

/// The most forms inside one another. A form can draw itself.
const MAX_FORM_DEPTH: usize = 16;

/// The most states that are saved at once. The standard's own limit is 28.
const MAX_SAVED_STATES: usize = 256;

/// The smallest gap that parts two words, as a share of the font's size. A space is about a quarter.
const WORD_GAP: f32 = 0.15;

/// The smallest step up or down that starts a new line, in the same unit. An exponent is raised by less.
const LINE_GAP: f32 = 0.6;

/// The fewest bytes of a replacement text that are read. Shorter ones only spell out a ligature or a hyphen.
const MIN_REPLACEMENT_BYTES: usize = 12;

/// A map from one space of coordinates to another, as a PDF writes it.
type Matrix = [f32; 6];

const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

/// What `q` saves and `Q` restores.
#[derive(Clone)]
struct State<'a> {
    to_page: Matrix,
    font: Rc<Font<'a>>,
    font_size: f32,
    letter_spacing: f32,
    line_spacing: f32,
}

/// Reads the pages of one document.
pub(super) struct PageReader<'a> {
    document: &'a Document,
    budget: &'a Budget,
    /// The fonts so far, by the address of their dictionaries, which the pages share.
    fonts: HashMap<*const Dictionary, Rc<Font<'a>>>,
    /// The dictionaries in which the page names its fonts and forms, the innermost last.
    resources: Vec<&'a Dictionary>,
    state: State<'a>,
    /// Where the current line starts, and where its next glyph goes.
    line_start: Matrix,
    pen: Matrix,
    /// The point of the page at which the last text ended.
    last_end: Option<(f32, f32)>,
    text: String,
    /// What the file says to read in place of some of its glyphs. Tools differ on which they take.
    replacements: String,
}

impl<'a> PageReader<'a> {
    pub fn new(document: &'a Document, budget: &'a Budget) -> Self {
        let font = Rc::new(Font::unknown());
        Self {
            document,
            budget,
            fonts: HashMap::new(),
            resources: Vec::new(),
            state: State { to_page: IDENTITY, font, font_size: 1.0, letter_spacing: 0.0, line_spacing: 0.0 },
            line_start: IDENTITY,
            pen: IDENTITY,
            last_end: None,
            text: String::new(),
            replacements: String::new(),
        }
    }

    /// The text of `page` as far as it could be read, and whether that is all of it.
    pub fn read(&mut self, page: ObjectId) -> (String, Result<(), Failure>) {
        *self = Self { fonts: mem::take(&mut self.fonts), ..Self::new(self.document, self.budget) };
        let outcome = self.draw_page(page);
        (mem::take(&mut self.text) + &self.replacements, outcome)
    }

    fn draw_page(&mut self, page: ObjectId) -> Result<(), Failure> {
        let document = self.document;
        let (own, shared) = document.get_page_resources(page).map_err(Failure::damaged)?;
        self.resources.extend(shared.iter().rev().filter_map(|&id| document.get_dictionary(id).ok()).chain(own));

        let mut commands = Vec::new();
        for id in document.get_page_contents(page) {
            let stream = document.get_object(id).and_then(Object::as_stream).map_err(Failure::damaged)?;
            commands.extend(load::unpack(stream, self.budget)?);
            commands.push(b'\n');
        }
        self.draw(commands, 0)?;

        // A note or a field of a form is drawn by commands of its own.
        for note in document.get_page_annotations(page).unwrap_or_default() {
            let appearance = document.get_dict_in_dict(note, b"AP").and_then(|all| all.get_deref(b"N", document));
            if let Ok(Object::Stream(form)) = appearance {
                self.last_end = None;
                self.draw_form(form, 1)?;
            }
        }
        Ok(())
    }

    fn draw(&mut self, mut commands: Vec<u8>, depth: usize) -> Result<(), Failure> {
        load::count_values(&commands, 0)?;
        commands.extend(format!("\n{LAST_COMMAND}").bytes());
        let mut saved = Vec::new();
        let mut is_at_end = false;
        let mut ends = memchr::memmem::find_iter(&commands, LAST_COMMAND).count();
        for operation in Content::decode_iter(&commands) {
            let operation = operation.map_err(Failure::damaged)?;
            match operation.operator.as_str() {
                "q" if saved.len() < MAX_SAVED_STATES => saved.push(self.state.clone()),
                "Q" => self.state = saved.pop().unwrap_or_else(|| self.state.clone()),
                // The file may hold the word too.
                LAST_COMMAND => {
                    ends -= 1;
                    is_at_end = ends == 0;
                }
                _ => self.follow(&operation, depth)?,
            }
        }
        if is_at_end { Ok(()) } else { Err(Failure::damaged("some of its drawing commands cannot be parsed")) }
    }

    fn follow(&mut self, operation: &Operation, depth: usize) -> Result<(), Failure> {
        match (operation.operator.as_str(), &operation.operands[..]) {
            ("cm", operands) => self.state.to_page = multiply(&matrix(operands), &self.state.to_page),
            ("BT", _) => self.start_line(IDENTITY),
            ("Tm", operands) => self.start_line(matrix(operands)),
            ("Td", [.., x, y]) => self.move_line(number(x), number(y)),
            ("TD", [.., x, y]) => {
                self.state.line_spacing = -number(y);
                self.move_line(number(x), number(y));
            }
            ("T*", _) => self.next_line(),
            ("TL", [.., spacing]) => self.state.line_spacing = number(spacing),
            ("Tc", [.., spacing]) => self.state.letter_spacing = number(spacing),
            ("Tf", [.., name, size]) => {
                self.state.font = self.font(name)?;
                self.state.font_size = number(size);
            }
            ("Tj" | "TJ", operands) => self.show_all(operands)?,
            ("'" | "\"", [.., string]) => {
                self.next_line();
                self.show_all(std::slice::from_ref(string))?;
            }
            ("Do", [.., name]) => {
                // The parser drops an object that it cannot read, where a viewer might manage.
                let Some(Object::Stream(form)) = self.resource("XObject", name) else {
                    return Err(Failure::damaged("it draws something that cannot be found in it"));
                };
                if form.dict.get(b"Subtype").and_then(Object::as_name).ok() != Some(b"Image") {
                    self.draw_form(form, depth + 1)?;
                }
            }
            ("BDC", [.., Object::Dictionary(properties)]) => {
                let replacement = properties.get(b"ActualText").and_then(decode_text_string).unwrap_or_default();
                if replacement.len() >= MIN_REPLACEMENT_BYTES {
                    self.replacements.extend(["\n", &replacement]);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn resource(&self, kind: &str, name: &Object) -> Option<&'a Object> {
        let named_in = |resources: &&'a Dictionary| {
            let of_kind = self.document.get_dict_in_dict(resources, kind.as_bytes()).ok()?;
            of_kind.get_deref(name.as_name().ok()?, self.document).ok()
        };
        self.resources.iter().rev().find_map(named_in)
    }

    fn font(&mut self, name: &Object) -> Result<Rc<Font<'a>>, Failure> {
        let Some(Object::Dictionary(dictionary)) = self.resource("Font", name) else {
            return Ok(Rc::new(Font::unknown()));
        };
        let address = std::ptr::from_ref(dictionary);
        if !self.fonts.contains_key(&address) {
            self.fonts.insert(address, Rc::new(Font::load(dictionary, self.document, self.budget)?));
        }
        Ok(self.fonts[&address].clone())
    }

    fn draw_form(&mut self, form: &'a Stream, depth: usize) -> Result<(), Failure> {
        if depth > MAX_FORM_DEPTH {
            return Err(Failure::damaged("its forms are nested too deep"));
        }
        let (outer_state, outer_resources) = (self.state.clone(), self.resources.len());
        self.resources.extend(self.document.get_dict_in_dict(&form.dict, b"Resources"));
        if let Ok(Object::Array(numbers)) = form.dict.get(b"Matrix") {
            self.state.to_page = multiply(&matrix(numbers), &self.state.to_page);
        }
        self.draw(load::unpack(form, self.budget)?, depth)?;
        self.state = outer_state;
        self.resources.truncate(outer_resources);
        Ok(())
    }

    fn start_line(&mut self, start: Matrix) {
        (self.line_start, self.pen) = (start, start);
    }

    fn move_line(&mut self, x: f32, y: f32) {
        self.start_line(multiply(&[1.0, 0.0, 0.0, 1.0, x, y], &self.line_start));
    }

    fn next_line(&mut self) {
        self.move_line(0.0, -self.state.line_spacing);
        self.last_end = None;
    }

    fn advance(&mut self, distance: f32) {
        self.pen = multiply(&[1.0, 0.0, 0.0, 1.0, distance, 0.0], &self.pen);
    }

    /// Shows strings. A number between two moves the pen back, by thousandths of the font's size.
    fn show_all(&mut self, items: &[Object]) -> Result<(), Failure> {
        for item in items {
            match item {
                Object::String(codes, _) => self.show(codes)?,
                Object::Array(items) => self.show_all(items)?,
                _ => self.advance(-number(item) / 1000.0 * self.state.font_size),
            }
        }
        Ok(())
    }

    fn show(&mut self, codes: &[u8]) -> Result<(), Failure> {
        if let Some(separator) = self.separator() {
            self.text.truncate(self.text.trim_end_matches(' ').len());
            self.text.extend((!self.text.is_empty() && !self.text.ends_with('\n')).then_some(separator));
        }
        // One code can stand for a long text, so that is paid for as it comes.
        for piece in codes.chunks(256) {
            let text = self.state.font.text(piece);
            self.budget.spend(text.len())?;
            self.text.push_str(&text);
        }
        let State { font, font_size, letter_spacing, .. } = &self.state;
        self.advance(font.widths(codes).map(|width| width * font_size + letter_spacing).sum());
        let [.., x, y] = multiply(&self.pen, &self.state.to_page);
        self.last_end = Some((x, y));
        Ok(())
    }

    /// What stands between the last text and one that starts at the pen, if anything.
    fn separator(&self) -> Option<char> {
        let Some((last_x, last_y)) = self.last_end else { return Some('\n') };
        let [along_x, along_y, _, _, x, y] = multiply(&self.pen, &self.state.to_page);
        // The step is measured along the line and across it, in sizes of the font.
        let unit = (along_x * along_x + along_y * along_y) * self.state.font_size;
        let along = ((x - last_x) * along_x + (y - last_y) * along_y) / unit;
        let across = ((y - last_y) * along_x - (x - last_x) * along_y) / unit;
        if across.abs() >= LINE_GAP { Some('\n') } else { (along >= WORD_GAP || along <= -1.0).then_some(' ') }
    }
}

fn matrix(numbers: &[Object]) -> Matrix {
    numbers.last_chunk().map_or(IDENTITY, |numbers: &[Object; 6]| numbers.each_ref().map(number))
}

/// The map that applies `first`, and then `second`.
fn multiply(first: &Matrix, second: &Matrix) -> Matrix {
    let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (first, second);
    [a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + l]
}
