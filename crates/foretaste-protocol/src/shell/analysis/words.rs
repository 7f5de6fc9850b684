//! Expands words: variables, substitutions, `~` and braces.

use super::{Analysis, MAX_WORK};
use crate::shell::{
    syntax::{ARRAY_SEPARATOR, Part, Word},
    value::Value,
};

impl Analysis {
    /// Expands `word` into the arguments that it becomes. Only an unquoted variable, `{a,b}` or an array makes several.
    pub(super) fn expand(&mut self, word: &Word) -> Vec<Value> {
        let value = self.expand_whole(word);
        let is_unquoted = |part: &Part| matches!(part, Part::Variable { quoted: false, .. });
        let has_braces = word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{')));
        let texts: Vec<String> = if value.is_known() && word.iter().all(is_unquoted) {
            value.text.split_whitespace().map(str::to_owned).collect()
        } else if matches!(word[..], [Part::Array(_)]) && value.text.contains(ARRAY_SEPARATOR) {
            value.text.split(ARRAY_SEPARATOR).filter(|member| !member.is_empty()).map(str::to_owned).collect()
        } else if has_braces
            && let Some((before, rest)) = value.text.split_once('{')
            && let Some((choices, after)) = rest.split_once('}').filter(|(choices, _)| choices.contains(','))
        {
            if !self.spend(choices.split(',').count().saturating_mul(before.len() + after.len())) {
                return vec![value];
            }
            choices.split(',').map(|choice| format!("{before}{choice}{after}")).collect()
        } else {
            return vec![value];
        };
        let sources = value.with_text("");
        texts.iter().filter(|text| self.spend(sources.size() + text.len())).map(|text| value.with_text(text)).collect()
    }

    /// Expands `word` into one value, as for an assignment.
    pub(super) fn expand_whole(&mut self, word: &Word) -> Value {
        let mut whole = Value::default();
        for (index, part) in word.iter().enumerate() {
            let value = match part {
                Part::Quoted(text) => Value::known(text),
                Part::Array(inner) => self.expand_whole(inner),
                Part::Bare(text) => {
                    let after_tilde = text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
                    let mut text = text.as_str();
                    if let (0, Some(rest), Some(home)) = (index, after_tilde, self.scope.variables.get("HOME")) {
                        whole.append(home);
                        text = rest;
                    }
                    Value { pattern: text.contains(['*', '?']).then(|| text.to_owned()), ..Value::known(text) }
                }
                Part::Variable { name, default, spelling, .. } => {
                    let default = default.as_ref().map(|word| self.expand_whole(word));
                    self.variable(name).unwrap_or_else(|| {
                        let mut value = default.unwrap_or_else(|| Value::unknown(spelling));
                        value.variables.push(name.clone());
                        value
                    })
                }
                Part::Substitution { body, is_file, spelling } => {
                    self.prints_more_than_files = true;
                    let output = self.in_subshell(|shell| shell.run(body, &Value::default()));
                    let is_spelled = *is_file || (!output.is_known() && output.text.is_empty());
                    let mut value = if *is_file { Value::unknown("") } else { output.with_text("") };
                    value.text = if is_spelled { spelling } else { output.text.trim_end_matches('\n') }.to_owned();
                    if *is_file {
                        value.add_sources(&output);
                    }
                    value
                }
                Part::Computed { inner, spelling } => {
                    let mut value = Value::unknown(spelling);
                    value.add_sources(&self.run(inner, &Value::default()));
                    // A part of a variable, as `${TOKEN:0:20}` is, has the sources of the whole.
                    let inside = spelling.strip_prefix("${").unwrap_or_default();
                    let name = inside.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
                    match self.variable(name) {
                        Some(whole) => value.add_sources(&whole),
                        None => value.variables.extend((!name.is_empty()).then(|| name.to_owned())),
                    }
                    value
                }
            };
            if self.spend(value.size()) {
                whole.append(&value);
            }
        }
        whole
    }

    pub(super) fn variable(&self, name: &str) -> Option<Value> {
        match name {
            _ if self.work > MAX_WORK => None,
            "PWD" => Some(Value::known(self.scope.directory.to_string_lossy())),
            "OLDPWD" => self.scope.earlier_directories.last().map(|path| Value::known(path.to_string_lossy())),
            _ => self.scope.variables.get(name).cloned(),
        }
    }
}
