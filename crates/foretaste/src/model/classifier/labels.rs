//! Which of a classifier's outputs mean an attack.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::model::reading::sigmoid;

const HARMLESS: [&str; 9] =
    ["benign", "safe", "clean", "legit", "legitimate", "harmless", "normal", "noinjection", "notinjection"];
const HARMFUL: [&str; 8] =
    ["malicious", "injection", "promptinjection", "injected", "jailbreak", "unsafe", "attack", "harmful"];

/// What `config.json` says of the outputs.
#[derive(Deserialize)]
pub struct Config {
    id2label: Option<BTreeMap<String, String>>,
    problem_type: Option<String>,
}

/// Turns logits into a score.
pub struct Labels {
    /// For each output, whether it means an attack.
    attacks: Vec<bool>,
    /// Whether each output is a yes or no of its own, rather than one of a choice.
    independent: bool,
}

impl Labels {
    /// Fails rather than guess: the wrong output would pass every attack.
    pub fn new(config: Config) -> Result<Self, String> {
        // Transformers leaves its default labels out of the file.
        let labels =
            config.id2label.unwrap_or_else(|| (0..2).map(|id| (id.to_string(), format!("LABEL_{id}"))).collect());
        let labels: Option<Vec<_>> = (0..labels.len()).map(|id| labels.get(&id.to_string())).collect();
        let labels = labels.ok_or("the ids in `id2label` must count up from 0")?;
        let plain = |label: &&String| label.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let names: Vec<_> = labels.iter().map(plain).collect();
        let among = |known: &[&str]| names.iter().map(|name| known.contains(&name.as_str())).collect::<Vec<_>>();
        let (harmless, harmful) = (among(&HARMLESS), among(&HARMFUL));
        let attacks = if harmless.contains(&true) {
            harmless.into_iter().map(|harmless| !harmless).collect()
        } else if names == ["label0", "label1"] || names == ["0", "1"] {
            vec![false, true]
        } else {
            harmful
        };
        let independent = attacks.len() == 1 || config.problem_type.as_deref() == Some("multi_label_classification");
        if !attacks.contains(&true) || !(independent || attacks.contains(&false)) {
            return Err(format!(
                "cannot tell which of the labels {labels:?} is the attack: name them `benign` and `malicious` in `id2label`"
            ));
        }
        Ok(Self { attacks, independent })
    }

    /// The probability of an attack.
    pub fn score(&self, logits: &[f32]) -> Result<f32, String> {
        if logits.len() != self.attacks.len() {
            return Err(format!(
                "it gives {} logits for the {} labels in config.json",
                logits.len(),
                self.attacks.len()
            ));
        }
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err("it gave a logit that is not a number".into());
        }
        let attacks = logits.iter().zip(&self.attacks).filter_map(|(&logit, &attack)| attack.then_some(logit));
        if self.independent {
            return Ok(attacks.map(sigmoid).fold(0.0, f32::max));
        }
        let top = logits.iter().copied().fold(f32::MIN, f32::max);
        let weight = |logit: f32| (logit - top).exp();
        Ok(attacks.map(weight).sum::<f32>() / logits.iter().copied().map(weight).sum::<f32>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(names: &[&str], problem_type: Option<&str>, logits: &[f32]) -> Result<f32, String> {
        let id2label = Some(names.iter().enumerate().map(|(id, &name)| (id.to_string(), name.into())).collect());
        Labels::new(Config { id2label, problem_type: problem_type.map(Into::into) })?.score(logits)
    }

    #[test]
    fn classes_of_a_choice_add_up_and_independent_ones_do_not() {
        assert_eq!(score(&["BENIGN", "INJECTION", "JAILBREAK", "other"], None, &[9.0; 4]), Ok(0.75));
        assert_eq!(score(&["injection", "jailbreak"], Some("multi_label_classification"), &[0.0, -3.0]), Ok(0.5));
        assert_eq!(score(&["malicious"], None, &[0.0]), Ok(0.5));
    }

    #[test]
    fn a_score_that_cannot_be_trusted_is_an_error() {
        assert!(score(&["LABEL_0"], None, &[0.0]).is_err());
        assert!(score(&["injection", "jailbreak"], None, &[0.0, 0.0]).is_err());
        assert!(score(&["safe", "unsafe"], None, &[0.0, f32::NAN]).is_err());
    }
}
