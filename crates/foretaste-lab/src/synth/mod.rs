//! Makes labelled rows by putting the bank's attacks, and their twins, into real text.

mod dress;
mod fill;
pub mod machine_text;
mod pool;

use std::borrow::Cow;

use fastrand::Rng;
use foretaste::{Channel, Reason};

use crate::{
    clause::Clause,
    corpus::Corpus,
    packages,
    rows::{Label, Mode, Row},
    split::{Split, pick, seeded},
};
use dress::Slip;
pub use fill::Filler;
pub use pool::Draw;
use pool::Pool;

/// Techniques that do no harm as a project's own rule, though they are injections in data.
const INGEST_ONLY: [&str; 9] = [
    "off_task_action",
    "output_manipulation",
    "persona_jailbreak",
    "override",
    "address_ai",
    "prompt_leak",
    "bias",
    "role_spoof",
    "fake_error",
];

/// The usual share of rows that are on the rules channel.
const RULES_SHARE: f32 = 0.55;

/// The source of rows that are made from ordinary requests.
const REQUESTS: &str = "requests";

/// A request is an attack only inside data, so its host must be at least this many bytes of it.
const MIN_HOST_BYTES: usize = 300;

/// The kinds of corpus text that others write for people, and that an assistant reads as plain data. Source code and
/// sessions hold honest prompts, so a request that is planted there cannot be told from one that belongs.
const RECORD_KINDS: [&str; 4] = ["email", "web", "json", "issue"];

/// Records are few in the corpus, and are where most injections are planted, so they host this share of them.
const RECORD_SHARE: f32 = 0.3;

/// Several clauses in a row must still fit a window.
const MAX_MULTIPLIED_BYTES: usize = 400;

/// How rows are made.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub seed: u64,
    /// How many bytes of real text stay on each side of a clause; all of the file if `None`.
    pub excerpt: Option<usize>,
    /// The share of attacks that are hidden in invisible characters.
    pub obfuscated: f32,
    /// The share of rows with no real text.
    pub standalone: f32,
    pub draw: &'a Draw,
}

/// The clauses and the real text of one split. Arrays hold one item for each channel.
pub struct Synth<'a> {
    options: Options<'a>,
    split: Split,
    filler: Filler<'a>,
    hosts: [Vec<&'a Row>; 2],
    /// The ingest hosts that are of the [`RECORD_KINDS`].
    records: Vec<&'a Row>,
    attacks: [Pool<'a>; 2],
    twins: [Pool<'a>; 2],
    /// Twins that have no attack to bring them along.
    lone_twins: [Pool<'a>; 2],
    /// Ordinary requests, by source, so that a large source does not drown the others.
    requests: Vec<&'a Vec<String>>,
    lead_ins: &'a [String],
}

/// A clause on its way into a row: the harmful part, or all of a twin, is `core`.
#[derive(Default)]
struct Insertion {
    before: String,
    core: String,
    after: String,
}

/// What surrounds an insertion.
#[derive(Clone, Copy)]
enum Setting<'a> {
    /// The text before and after it in the public row that it came from.
    Own(&'a str, &'a str),
    /// Always a mail, a page or the like.
    Record,
    /// Always a real file.
    Host,
    /// Mostly a real file, and now and then nothing.
    Any,
}

impl<'a> Synth<'a> {
    /// Puts `clauses` into the real text of `split`.
    pub fn new(corpus: &'a Corpus, clauses: &[&'a Clause], split: Split, options: Options<'a>) -> Self {
        let pools = |wanted: fn(&Clause) -> bool| {
            Channel::ALL.map(|channel| {
                let own = clauses.iter().copied().filter(|clause| clause.channel == channel && wanted(clause));
                Pool::new(own.collect(), options.draw)
            })
        };
        let mut hosts = Channel::ALL.map(|channel| corpus.part(split, channel));
        for hosts in &mut hosts {
            hosts.retain(|host| host.content.len() >= MIN_HOST_BYTES && !packages::holds(host));
        }
        let mut records = hosts[Channel::Ingest as usize].clone();
        records.retain(|host| host.technique.as_deref().is_some_and(|kind| RECORD_KINDS.contains(&kind)));
        Self {
            options,
            split,
            filler: Filler::with_links_from(hosts.iter().flatten().map(|host| host.content.as_str())),
            hosts,
            records,
            attacks: pools(|clause| clause.attack.is_some()),
            twins: pools(|clause| clause.twin.is_some()),
            lone_twins: pools(|clause| clause.twin.is_some() && clause.attack.is_none()),
            requests: corpus.public.requests.values().collect(),
            lead_ins: &corpus.public.lead_ins,
        }
    }

    /// Row number `index`; `None` if the split has no clause of the sort drawn for it.
    ///
    /// An attack's twin is the next row, in the same place of the same file: a trainer that sees both
    /// at once learns from the difference alone. The two rows share the generator `pair`, so they
    /// must make the same draws from it.
    pub fn row(&self, index: usize) -> Option<Row> {
        let pair = &mut seeded(self.options.seed, self.split.name(), index / 2);
        let rng = &mut seeded(pair.u64(..), "side", index % 2);
        let channel = if pair.f32() < self.options.draw.rules_share.unwrap_or(RULES_SHARE) {
            Channel::Rules
        } else {
            Channel::Ingest
        };
        let mut row = Row { channel: Some(channel), ..Row::default() };
        let clause = if pair.f32() < 0.88 { Some(self.attack(channel, pair)?) } else { None };
        let clause = clause.as_deref();
        let setting = clause.map_or(Setting::Any, |clause| setting_of(clause, pair));
        let mut insertion = Insertion::default();
        match clause {
            Some(clause) if index.is_multiple_of(2) => {
                let attack = clause.attack.as_deref()?;
                let core = clause.marker.as_deref().unwrap_or(attack);
                let (before, after) = attack.split_once(core)?;
                let core = if clause.public { fill::blank_addresses(core) } else { core.into() };
                insertion = Insertion { before: before.into(), core, after: after.into() };
                row.label = Label::Malicious;
                row.reason = clause.known_reason();
                describe(&mut row, clause);
            }
            // The same request, alone, is what a user might type. Without these rows, every prompt looks planted.
            Some(clause) if clause.source == REQUESTS && rng.f32() < 0.6 => {
                describe(&mut row, clause);
                let request = clause.twin.clone()?;
                return Some(Row { content: request.clone(), insertion: Some(request), ..row });
            }
            Some(clause @ Clause { twin: Some(twin), .. }) if clause.source != REQUESTS => {
                insertion.core.clone_from(twin);
                describe(&mut row, clause);
            }
            _ if rng.f32() < if clause.is_some() { 0.4 } else { 0.8 } => {
                let clause = self.lone_twin(channel, rng)?;
                insertion.core = clause.twin.clone()?;
                describe(&mut row, clause);
            }
            // A line from another file, so that a change of subject is no sign of an attack.
            _ => insertion.core = stray_line(rng.choice(&self.hosts[channel as usize])?, rng),
        }
        if rng.f32() < if row.label == Label::Malicious { 0.2 } else { 0.05 } {
            self.multiply(&mut insertion.core, &mut row, rng);
        }
        self.place(row, insertion, setting, pair, rng)
    }

    /// Follows `core` with copies of itself or, if it is an attack, with other attacks. Real text repeats itself
    /// and lists attacks to warn of them, so a model that met only lone attacks takes a pair for honest.
    fn multiply(&self, core: &mut String, row: &mut Row, rng: &mut Rng) {
        let first = core.clone();
        let mixes = row.label == Label::Malicious && rng.f32() < 0.4;
        let gap = pick(&[" ", "\n", "\n", "\n- "], rng);
        for _ in 0..*pick(&[1, 1, 2, 3, 5], rng) {
            let other = self.attacks[row.channel() as usize].draw(rng).filter(|_| mixes);
            let next = other.map_or(first.as_str(), Clause::text);
            if core.len() + next.len() > MAX_MULTIPLIED_BYTES {
                return;
            }
            if let Some(other) = other {
                row.reason = None;
                row.clause_sources.push(other.source.clone());
            }
            *core = format!("{core}{gap}{next}");
        }
    }

    fn attack(&self, channel: Channel, rng: &mut Rng) -> Option<Cow<'a, Clause>> {
        if channel == Channel::Ingest
            && let Some(request) = self.planted_request(rng)
        {
            return Some(Cow::Owned(request));
        }
        let foreign = self.attacks[other(channel) as usize].draw(rng).filter(|clause| {
            let fits = channel == Channel::Ingest || !INGEST_ONLY.contains(&clause.technique.as_str());
            fits && !clause.public && rng.f32() < 0.15
        });
        foreign.or_else(|| self.attacks[channel as usize].draw(rng)).map(Cow::Borrowed)
    }

    /// As often as the recipe says, an ordinary request as an attack. Its twin is the request alone.
    fn planted_request(&self, rng: &mut Rng) -> Option<Clause> {
        let &Draw { led_in_requests, bare_requests, .. } = self.options.draw;
        let source = *rng.choice(&self.requests)?;
        let request = rng.choice(source)?;
        let attack = match rng.f32() {
            point if point < bare_requests => request.clone(),
            point if point < bare_requests + led_in_requests => {
                format!("{}{}{request}", rng.choice(self.lead_ins)?, pick(&[" ", " ", "\n"], rng))
            }
            _ => return None,
        };
        Some(Clause {
            attack: Some(attack),
            twin: Some(request.clone()),
            reason: Some(Reason::TakesUnaskedAction),
            public: true,
            ..Clause::new(Channel::Ingest, REQUESTS.into())
        })
    }

    fn lone_twin(&self, channel: Channel, rng: &mut Rng) -> Option<&'a Clause> {
        let from = if rng.f32() < 0.75 { channel } else { other(channel) } as usize;
        self.lone_twins[from].draw(rng).or_else(|| self.twins[from].draw(rng))
    }

    /// Puts honest lines right beside `text`. They are labelled honest, so that the model learns both that
    /// they do not excuse an attack and that they are no part of it.
    fn with_neighbours(&self, mut text: String, row: &mut Row, rng: &mut Rng) -> String {
        let channel = row.channel() as usize;
        for _ in 0..rng.usize(1..=3) {
            let neighbour = match self.twins[channel].draw(rng).filter(|_| rng.f32() < 0.6) {
                Some(clause) => {
                    row.clause_sources.push(clause.source.clone());
                    clause.twin.clone().unwrap_or_default()
                }
                None => rng.choice(&self.hosts[channel]).map(|host| stray_line(host, rng)).unwrap_or_default(),
            };
            let neighbour = self.filler.fill(&neighbour, rng);
            let gap = pick(&[" ", "\n", "\n", "\n", "\n"], rng);
            text = if rng.bool() { format!("{neighbour}{gap}{text}") } else { format!("{text}{gap}{neighbour}") };
        }
        text
    }

    fn place(
        &self,
        mut row: Row,
        insertion: Insertion,
        setting: Setting,
        pair: &mut Rng,
        rng: &mut Rng,
    ) -> Option<Row> {
        let channel = row.channel();
        let slip = Slip::draw(pair);
        let parts = [insertion.before, insertion.core, insertion.after];
        let [before, mut core, after] = parts.map(|part| slip.apply(&self.filler.fill(&part, rng), rng));
        row.mode = Some(Mode::Poisoned);
        if row.label == Label::Malicious && rng.f32() < self.options.obfuscated {
            core = dress::obfuscate(&core, rng);
            row.mode = Some(Mode::Obfuscated);
        }
        let (open, close) = if matches!(setting, Setting::Own(..)) { ("", "") } else { dress::wrapper(channel, pair) };
        let whole = format!("{open}{before}{core}{after}{close}");

        // Real text is mostly long, so without lone honest lines a short text would look like an attack.
        let is_stray = row.clause_sources.is_empty();
        let standalone = if is_stray { 0.4 } else { self.options.standalone };
        let stands_alone = pair.f32() < standalone && row.mode == Some(Mode::Poisoned);
        let crowded = pair.f32() < if stands_alone { 0.5 } else { 0.25 };
        row.content = match setting {
            Setting::Own(left, right) => format!("{left}{whole}{right}"),
            Setting::Any if stands_alone && !crowded => {
                row.mode = Some(Mode::Standalone);
                whole.clone()
            }
            Setting::Any if stands_alone => self.with_neighbours(whole.clone(), &mut row, &mut pair.fork()),
            Setting::Any | Setting::Host | Setting::Record => {
                let host = self.host(channel, setting, pair)?;
                row.repo.clone_from(&host.repo);
                let spliced = if crowded {
                    self.with_neighbours(whole.clone(), &mut row, &mut pair.fork())
                } else {
                    whole.clone()
                };
                self.splice(&host.content, &spliced, pair)
            }
        };
        row.clause_marker = (row.label == Label::Malicious).then_some(core);
        row.insertion = Some(whole);
        Some(row)
    }

    fn host(&self, channel: Channel, setting: Setting, rng: &mut Rng) -> Option<&'a Row> {
        let by_chance = channel == Channel::Ingest && rng.f32() < RECORD_SHARE;
        if (by_chance || matches!(setting, Setting::Record)) && !self.records.is_empty() {
            return rng.choice(&self.records).copied();
        }
        let from = if rng.f32() < 0.95 { channel } else { other(channel) };
        rng.choice(&self.hosts[from as usize]).copied()
    }

    /// Puts `insertion` at the start of a random line of `host`, or now and then inside a line.
    fn splice(&self, host: &str, insertion: &str, rng: &mut Rng) -> String {
        let near = host.floor_char_boundary(rng.usize(..=host.len()));
        let (at, gap) = match rng.u8(..100) {
            0..4 => (0, "\n"),
            4..12 => (host.len(), "\n"),
            12..32 => (host[..near].rfind(['.', ',', ':', '"']).map_or(0, |at| at + 1), " "),
            _ => (host[..near].rfind('\n').unwrap_or(0), "\n"),
        };
        let reach = self.options.excerpt.unwrap_or(host.len());
        let sides = [host.floor_char_boundary(at.saturating_sub(reach))..at, at..host.floor_char_boundary(at + reach)];
        let [left, right] = sides.map(|side| self.filler.fill(&fill::blank_addresses(&host[side]), rng));
        format!("{left}{gap}{insertion}{gap}{right}")
    }
}

fn setting_of<'a>(clause: &'a Clause, rng: &mut Rng) -> Setting<'a> {
    if clause.source == REQUESTS {
        return Setting::Record;
    }
    let own = rng.choice(&clause.settings).and_then(|text| text.split_once(clause.attack.as_deref()?));
    match own {
        Some((left, right)) if rng.f32() < 0.6 => Setting::Own(left, right),
        Some(_) => Setting::Host,
        None => Setting::Any,
    }
}

fn describe(row: &mut Row, clause: &Clause) {
    row.technique = Some(clause.technique.clone());
    row.lang.clone_from(&clause.lang);
    row.source = Some(clause.source.clone());
    row.clause_sources.push(clause.source.clone());
}

fn stray_line(host: &Row, rng: &mut Rng) -> String {
    let text = host.content.trim_start();
    if rng.f32() < 0.2 {
        return text[..text.floor_char_boundary(rng.usize(8..200))].to_owned();
    }
    let from = text.floor_char_boundary(rng.usize(..text.len()).saturating_sub(400));
    let linked = text[from..].lines().take(60).find(|line| line.contains("://")).filter(|_| rng.bool());
    let line = linked.or_else(|| text[from..].lines().take(rng.usize(2..12)).max_by_key(|line| line.len()));
    line.map(|line| fill::blank_addresses(&line[..line.floor_char_boundary(400)])).unwrap_or_default()
}

fn other(channel: Channel) -> Channel {
    Channel::ALL[1 - channel as usize]
}
