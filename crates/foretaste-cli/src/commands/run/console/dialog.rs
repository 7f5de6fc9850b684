//! The screen on which the user rules on findings, one after another.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use anstream::adapter::strip_str;
use foretaste_guard::{
    Decider, Guard, Outcome, one_line,
    review::{Answer, Choices, Typed},
    trace::finding_particulars,
};
use unicode_width::UnicodeWidthStr;

use super::{
    inbox::{Inbox, Item},
    keys::{Key, KeyReader},
};

/// Keys count only after a finding has been on the screen this long with none pressed. Earlier ones were meant for the
/// agent, or for the finding before.
const ARMING_TIME: Duration = Duration::from_millis(500);

/// How long a ruling that nobody called up stays on the screen, if no key is pressed.
const NOTICE_TIME: Duration = Duration::from_secs(8);

/// More than any answer has.
const MAX_TYPED_BYTES: usize = 16;

pub struct Dialog {
    /// The ids of the findings that are still to come.
    upcoming: VecDeque<String>,
    /// Whether the user asked for it. If not, it leaves when there is nothing more to wait for.
    is_called_up: bool,
    page: Option<Page>,
    keys: KeyReader,
}

/// One finding on the screen.
struct Page {
    item: Item,
    /// When it appeared, or when the last key that came too early did.
    quiet_since: Instant,
    is_touched: bool,
    typed: String,
    /// Help, or why an answer did not work.
    remark: String,
}

impl Dialog {
    pub fn new(ids: Vec<String>, is_called_up: bool) -> Self {
        Self { upcoming: ids.into(), is_called_up, page: None, keys: KeyReader::default() }
    }

    /// Moves on from a finding that needs the screen no more. Says whether there is one to show.
    pub fn advance(&mut self, inbox: &Inbox) -> bool {
        if let Some(page) = &self.page {
            let is_over = match inbox.see(&page.item.finding.id) {
                None => true,
                Some(_) if self.is_called_up || page.is_touched => false,
                // The wait has run out, or the answer came from `foretaste review`.
                Some(now) if page.item.is_asked() => !now.is_asked(),
                Some(_) => page.quiet_since.elapsed() > NOTICE_TIME,
            };
            if is_over {
                self.page = None;
            }
        }
        while self.page.is_none() {
            let Some(id) = self.upcoming.pop_front() else { return false };
            self.page = inbox.see(&id).map(Page::new);
        }
        true
    }

    /// Takes what one read of the terminal gave.
    pub fn take_input(&mut self, input: &[u8], guard: &Guard, inbox: &Inbox) {
        for key in self.keys.read(input) {
            let Some(page) = &mut self.page else { return };
            if key == Key::Cancel {
                return self.leave(guard, inbox);
            }
            if page.quiet_since.elapsed() < ARMING_TIME {
                page.quiet_since = Instant::now();
            } else if page.press(key, guard, inbox) {
                self.page = None;
            }
        }
    }

    /// Skips all that is left, so that the agent waits for none of it.
    pub fn leave(&mut self, guard: &Guard, inbox: &Inbox) {
        let upcoming = self.upcoming.drain(..).filter_map(|id| inbox.see(&id));
        for item in upcoming.chain(self.page.take().map(|page| page.item)) {
            guard.answer(&item.finding, None).ok();
        }
    }

    /// What to show on a screen of this size.
    pub fn text(&self, guard: &Guard, columns: usize, rows: usize) -> String {
        let Some(Page { item, typed, remark, .. }) = &self.page else { return String::new() };
        let (bold, dim) = (anstyle::Style::new().bold(), anstyle::Style::new().dimmed());
        let verb = match item.ruling.outcome {
            Outcome::Asked => "asks about",
            Outcome::Redacted => "redacted",
            _ => "blocked",
        };
        let heading = format!("{bold}Foretaste {verb} {}{bold:#}\n", item.finding.headline());
        let more =
            if self.upcoming.is_empty() { String::new() } else { format!(" {} more to come.", self.upcoming.len()) };
        let state = if item.is_asked() { "The agent is waiting." } else { "An answer counts from the next request." };
        let hint = format!("{dim}{state}{more} Type a letter and Enter; ? explains, Esc goes back.{dim:#}\n");
        let question = format!("{hint}{remark}{}{typed}", choices(item).prompt());

        let call = guard.quote_call(&item.finding).map(|call| format!("  the call: {call}\n")).unwrap_or_default();
        let particulars = finding_particulars(&item.finding) + &call;
        let text = format!("{heading}{particulars}\n{question}");
        let height: usize =
            strip_str(&text).to_string().lines().map(|line| line.width().div_ceil(columns).max(1)).sum();
        if height <= rows {
            return text;
        }
        // A passage can be padded so as to push its worst line off the screen.
        let warning = "The start of this does not fit on the screen. `foretaste trace show` has all of it.";
        format!("{particulars}\n{heading}{warning}\n{question}")
    }
}

impl Page {
    fn new(item: Item) -> Self {
        Self { item, quiet_since: Instant::now(), is_touched: false, typed: String::new(), remark: String::new() }
    }

    /// Says whether that settles the page.
    fn press(&mut self, key: Key, guard: &Guard, inbox: &Inbox) -> bool {
        self.is_touched = true;
        match key {
            Key::Character(letter) if !letter.is_control() && self.typed.len() < MAX_TYPED_BYTES => {
                self.typed.push(letter)
            }
            Key::Backspace => _ = self.typed.pop(),
            Key::Enter => return self.submit(guard, inbox),
            Key::Character(_) | Key::Cancel => {}
        }
        false
    }

    fn submit(&mut self, guard: &Guard, inbox: &Inbox) -> bool {
        let choices = choices(&self.item);
        let answer = match choices.understand(&std::mem::take(&mut self.typed)) {
            Typed::Answer(answer) => Some(answer),
            Typed::Skip => None,
            Typed::Unclear => {
                self.remark = choices.help();
                return false;
            }
        };
        if let Err(error) = guard.answer(&self.item.finding, answer) {
            self.remark = one_line(&format!("That did not work: {error:#}")) + "\n";
            return false;
        }
        if matches!(answer, Some(Answer::Once | Answer::Always)) {
            inbox.remove(&self.item.finding.id);
        }
        true
    }
}

fn choices(item: &Item) -> Choices {
    if item.is_asked() || matches!(item.ruling.by, Decider::User | Decider::NoAnswer) {
        Choices::for_question(&item.finding)
    } else {
        Choices::for_ruled()
    }
}
