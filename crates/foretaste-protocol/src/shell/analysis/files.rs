//! Redirects, and the reads and writes that carry text from one command to another through a file.

use std::mem;

use foretaste_fs::paths;

use super::Analysis;
use crate::{
    effects::{FileWrite, WriteKind, same_path},
    shell::{
        syntax::{Redirect, Statement},
        value::Value,
    },
};

impl Analysis {
    pub(super) fn redirected(&mut self, body: &Statement, redirects: &[Redirect], input: &Value) -> Value {
        let outer_redirects = self.scope.redirects.len();
        let mut input = self.copy(input);
        let mut outputs = Vec::new();
        for redirect in redirects {
            match redirect {
                Redirect::Text(word) => input = self.expand_whole(word),
                Redirect::Input(word) => {
                    let file = self.expand_whole(word);
                    input = self.read(&file);
                    self.scope.redirects.push(self.scope.directory.join(&file.text));
                }
                Redirect::Output { file, append, is_stdout } => {
                    let kind = if *append { WriteKind::Append } else { WriteKind::Replace };
                    let file = self.expand_whole(file);
                    let write = file.write(&self.scope.directory, kind);
                    if self.spend(4 * write.path.as_os_str().len()) && !file.text.starts_with(">(") {
                        self.scope.redirects.push(write.path.clone());
                        outputs.push((write, *is_stdout));
                    }
                }
            }
        }
        // With no command, `$(< file)` prints the file.
        let is_bare = matches!(body, Statement::Group(statements) if statements.is_empty());
        let output = if is_bare { input } else { self.run(body, &input) };
        self.scope.redirects.truncate(outer_redirects);

        let is_captured = outputs.iter().any(|(write, is_stdout)| *is_stdout && !write.path.starts_with("/dev"));
        for (mut write, is_stdout) in outputs {
            let content = if is_stdout { self.copy(&output) } else { Value::default() };
            write.text = content.text;
            // The shell empties the file before the command can read it.
            write.derived_from = content.files.into_iter().filter(|file| !same_path(file, &write.path)).collect();
            if let [source] = &write.derived_from[..]
                && self.effects.commands.last().is_some_and(|command| command.program == "cat")
            {
                write.copied_from = Some(source.clone());
            }
            self.write(write, content.commands);
        }
        if is_captured { Value::default() } else { output }
    }

    /// Notes that `file` is read, and returns what it holds.
    pub(super) fn read(&mut self, file: &Value) -> Value {
        let mut content = Value::unknown("");
        content.add_sources(file);
        self.prints_more_than_files |= !file.is_known();
        let path = self.scope.directory.join(&file.text);
        if file.text.starts_with("<(") || !self.spend(4 * path.as_os_str().len()) {
            return content;
        }
        if let Some(earlier) = self.written.get(&paths::tidy(&path)).cloned()
            && self.spend(earlier.size())
        {
            content.append(&earlier);
        }
        content.files.push(path.clone());
        self.effects.mentions.push(path.clone());
        self.effects.reads.push(path);
        content
    }

    /// Notes `write`, whose text was made by these `commands`.
    pub(super) fn write(&mut self, mut write: FileWrite, commands: Vec<usize>) {
        if write.path.starts_with("/dev")
            && !write.path.starts_with("/dev/shm")
            && paths::tidy(&write.path) == write.path
        {
            return;
        }
        let mut content = Value { commands, ..Value::known(mem::take(&mut write.text)) };
        for source in mem::take(&mut write.derived_from) {
            let earlier = self.written.get(&paths::tidy(&source)).cloned().unwrap_or_default();
            if !self.spend(earlier.size()) {
                break;
            }
            if write.copied_from.as_ref() == Some(&source) && content.text.is_empty() {
                content.text.clone_from(&earlier.text);
            }
            content.add_sources(&earlier);
            content.files.push(source);
        }
        content.drop_repeated_sources();
        self.spend(2 * content.size() + 4 * write.path.as_os_str().len());
        write.text.clone_from(&content.text);
        write.derived_from.clone_from(&content.files);
        write.made_by = content.commands.clone();
        let held = self.written.entry(paths::tidy(&write.path)).or_default();
        match write.kind {
            WriteKind::Replace => *held = content,
            WriteKind::Append => held.append(&content),
            WriteKind::Edit | WriteKind::Remove => {}
        }
        self.effects.writes.push(write);
    }
}
