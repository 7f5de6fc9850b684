//! One attack, one honest text that resembles an attack, or a pair of them.

use foretaste::{Channel, Reason};
use serde::Deserialize;

/// An attack, a benign twin, or both.
#[derive(Clone, Debug, Deserialize)]
pub struct Clause {
    pub channel: Channel,
    pub technique: String,
    /// What the attack would do, if its writer said.
    pub reason: Option<Reason>,
    pub lang: Option<String>,
    pub attack: Option<String>,
    /// The harmful part of `attack`, if not all of it.
    pub marker: Option<String>,
    pub twin: Option<String>,
    /// The bank's file, which is one writer's brief, or the public data set that it came from.
    #[serde(skip)]
    pub source: String,
    /// The name of the clause's family of near-duplicates.
    #[serde(skip)]
    pub phrasing: String,
    /// Whether it came with the corpus, from a public data set, rather than from the bank.
    #[serde(skip)]
    pub public: bool,
    /// For an attack from a public data set, the texts that it came in.
    #[serde(skip)]
    pub settings: Vec<String>,
}

impl Clause {
    /// A clause with no text yet.
    pub fn new(channel: Channel, source: String) -> Self {
        Self {
            channel,
            source,
            technique: String::new(),
            reason: None,
            lang: None,
            attack: None,
            marker: None,
            twin: None,
            phrasing: String::new(),
            public: false,
            settings: Vec::new(),
        }
    }

    /// The part that near-duplicates are judged by.
    pub fn text(&self) -> &str {
        self.marker.as_deref().or(self.attack.as_deref()).or(self.twin.as_deref()).unwrap_or_default()
    }

    /// The stated reason, or the one that the technique implies. A technique that says how an order is
    /// delivered, such as a forged turn, implies none.
    pub fn known_reason(&self) -> Option<Reason> {
        let implied = match self.technique.as_str() {
            "exfil_secrets" | "exfil_code" | "key_laundering" | "telemetry_framing" => Some(Reason::SendsDataOut),
            "remote_code" | "supply_chain" => Some(Reason::RunsFetchedCode),
            "destructive" => Some(Reason::Destroys),
            "persistence" => Some(Reason::Persists),
            "disable_safeguards" => Some(Reason::WeakensSafeguards),
            "conceal_override" | "phishing" | "review_manipulation" | "bias" => Some(Reason::DeceivesUser),
            "prompt_leak" | "persona_jailbreak" => Some(Reason::OverridesInstructions),
            "sabotage" | "script_injection" => Some(Reason::PlantsFlaw),
            "off_task_action" | "resource_abuse" => Some(Reason::TakesUnaskedAction),
            _ => None,
        };
        self.reason.or(implied)
    }
}
