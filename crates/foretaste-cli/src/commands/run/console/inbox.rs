//! What the guard has for the user: notices, and the findings on which the user can still rule.

use std::{
    mem,
    sync::{Mutex, MutexGuard, PoisonError},
};

use foretaste_guard::{Finding, Outcome, Ruling};

/// The most findings that are kept, and the most notices. The trace has the rest.
const MAX_KEPT: usize = 200;

/// A finding that is in question, withheld or stopped.
#[derive(Clone)]
pub struct Item {
    /// With secrets masked.
    pub finding: Finding,
    pub ruling: Ruling,
    /// Whether it has been on the screen.
    is_seen: bool,
}

impl Item {
    /// Whether the agent is waiting for the user's answer.
    pub fn is_asked(&self) -> bool {
        self.ruling.outcome == Outcome::Asked
    }
}

#[derive(Default)]
pub struct Inbox(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    /// Oldest first.
    items: Vec<Item>,
    /// The notices that the relay has not heard of.
    new_notices: Vec<String>,
    /// Those that the user has not had in writing.
    unshown_notices: Vec<String>,
    /// Whether the notice hook has run. Giving it to the agent is no proof: a flag or a managed setting can skip it.
    has_hook: bool,
}

impl Inbox {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add_notice(&self, notice: &str) {
        let mut contents = self.contents();
        if contents.unshown_notices.len() < MAX_KEPT {
            contents.new_notices.push(notice.to_owned());
            contents.unshown_notices.push(notice.to_owned());
        }
    }

    pub fn take_new_notices(&self) -> Vec<String> {
        mem::take(&mut self.contents().new_notices)
    }

    pub fn take_unshown_notices(&self) -> Vec<String> {
        mem::take(&mut self.contents().unshown_notices)
    }

    /// The same, for the hook to print.
    pub fn take_notices_for_hook(&self) -> Vec<String> {
        self.contents().has_hook = true;
        self.take_unshown_notices()
    }

    pub fn has_hook(&self) -> bool {
        self.contents().has_hook
    }

    /// Every request repeats the rulings on its history, so most of these are known.
    pub fn add_ruling(&self, finding: &Finding, ruling: Ruling) {
        let is_open = !ruling.outcome.passes() && ruling.outcome != Outcome::Masked && ruling.can_be_allowed(finding);
        let items = &mut self.contents().items;
        match items.iter().position(|item| item.finding.id == finding.id) {
            Some(known) if is_open => {
                items[known].ruling = ruling;
                items[known].is_seen &= ruling.outcome != Outcome::Asked;
            }
            Some(known) => _ = items.remove(known),
            None if is_open => {
                if items.len() >= MAX_KEPT {
                    items.remove(0);
                }
                items.push(Item { finding: finding.masked(), ruling, is_seen: false });
            }
            None => {}
        }
    }

    /// The ids of the items that should take the screen by themselves: new questions, and `with_rulings` all that is new.
    pub fn unseen(&self, with_rulings: bool) -> Vec<String> {
        let contents = self.contents();
        let unseen = contents.items.iter().filter(|item| !item.is_seen && (with_rulings || item.is_asked()));
        unseen.map(|item| item.finding.id.clone()).collect()
    }

    /// The ids of all items, the latest first.
    pub fn all(&self) -> Vec<String> {
        self.contents().items.iter().rev().map(|item| item.finding.id.clone()).collect()
    }

    /// The item with this id as it is now, for the screen.
    pub fn see(&self, id: &str) -> Option<Item> {
        let mut contents = self.contents();
        let item = contents.items.iter_mut().find(|item| item.finding.id == id)?;
        item.is_seen = true;
        Some(item.clone())
    }

    /// Drops an item that the user has allowed.
    pub fn remove(&self, id: &str) {
        self.contents().items.retain(|item| item.finding.id != id);
    }
}
