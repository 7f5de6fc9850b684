//! Checking the PDFs that an agent hands to its model whole.
//!
//! An agent sends such a file beside the tool's result, where no hook can replace it. So a PDF on disk is read before
//! the call that would attach it, and the call is refused.

use std::{fs::File, io::Read, path::PathBuf};

use foretaste_agents::hooks::{HookCall, ToolOutput};
use foretaste_guard::{Asking, CheckOptions, Decision, Supplier};
use foretaste_protocol::{
    ToolCall,
    conversation::{MAX_PDF_BYTES, decode_base64},
    tools::{self, ToolKind},
    wire::is_pdf,
};

use super::context::{EventContext, Permission};

impl EventContext {
    /// Before a call that reads the files at `paths`.
    pub(super) fn check_pdfs_to_read(&self, call: &ToolCall, paths: &[PathBuf]) -> Permission {
        if !self.reads_a_file(call) {
            return Ok(());
        }
        // Agents go by the name.
        for path in paths.iter().filter(|path| path.extension().is_some_and(|name| name.eq_ignore_ascii_case("pdf"))) {
            let mut pdf = Vec::new();
            // If it cannot be read, the agent cannot read it either. A pipe would never end.
            if path.is_file()
                && File::open(path).and_then(|file| file.take(MAX_PDF_BYTES as u64 + 1).read_to_end(&mut pdf)).is_ok()
            {
                let source = path.strip_prefix(self.folder()).unwrap_or(path).display().to_string();
                self.check_pdf(&pdf, &source, &Supplier::file(path.clone()), CheckOptions::default())?;
            }
        }
        Ok(())
    }

    /// After a call of any other tool, such as an MCP server's. What it returned may be in the history by now.
    pub(super) fn check_returned_pdfs(&self, HookCall { id, call }: &HookCall, output: &ToolOutput) -> Permission {
        if self.reads_a_file(call) {
            return Ok(());
        }
        for (_, data) in output.media.iter().filter(|(media_type, data)| is_pdf(media_type, data)) {
            let options = CheckOptions { call_id: Some(id), in_history: true, ..CheckOptions::default() };
            self.check_pdf(&decode_base64(data).unwrap_or_default(), &call.describe(), &Supplier::Unknown, options)?;
        }
        Ok(())
    }

    fn reads_a_file(&self, call: &ToolCall) -> bool {
        tools::kind_for(self.protocol.agent, &call.name) == Some(ToolKind::ReadFile)
    }

    fn check_pdf(&self, pdf: &[u8], source: &str, supplier: &Supplier, options: CheckOptions) -> Permission {
        match self.guard.check_pdf(pdf, source, supplier, CheckOptions { asking: Asking::Later, ..options }) {
            Decision::Block(reason) => Err(reason),
            Decision::Pass | Decision::Redact(_) => Ok(()),
        }
    }
}
