//! A request to a model API, taken apart and put together again.

use std::ops::Range;

use super::{extractor::RequestExtractor, format::Format};
use crate::{
    conversation::{Conversation, TextId},
    json::{self, Node},
};

/// A request's body, and the conversation in it.
pub struct Request<'a> {
    body: &'a str,
    /// What the request shows the model.
    pub conversation: Conversation<'a>,
    /// Each tool that the provider would run, with the array element or object member that offers it.
    provider_tools: Vec<(String, Range<usize>)>,
    has_client_tools: bool,
    /// The member that says which tool the model must use.
    tool_choice: Option<Range<usize>>,
}

impl<'a> Request<'a> {
    /// Takes `body` apart. With no `format`, every string in it is of unknown origin.
    ///
    /// # Errors
    /// Why the body is not JSON that can be trusted, as a clause for a message.
    pub fn parse(body: &'a str, format: Option<Format>) -> Result<Self, String> {
        let root = json::parse(body)?;
        let mut extractor = RequestExtractor::default();
        match format {
            Some(format) if matches!(root, Node::Object(..)) => {
                (format.definition().read_request)(&mut extractor, &root)
            }
            _ => extractor.unknown(&root),
        }
        let conversation = extractor.take_conversation();
        let span = |first, last| span_in(body, first).start..span_in(body, last).end;
        let provider_tools = extractor.provider_tools.into_iter().map(|(name, first, last)| (name, span(first, last)));
        let tool_choice = root.members().iter().find(|(key, _)| key.text() == "tool_choice");
        Ok(Self {
            body,
            conversation,
            provider_tools: provider_tools.collect(),
            has_client_tools: extractor.has_client_tools,
            tool_choice: tool_choice.map(|(key, choice)| span(key.raw, choice.raw())),
        })
    }

    /// The body with new contents for some of its strings. No other byte changes.
    pub fn with_texts(&self, replacements: &[(TextId, String)]) -> String {
        let mut edits = Vec::new();
        for (id, content) in replacements {
            let text = &self.conversation.blocks[id.block].texts[id.text];
            edits.push((span_in(self.body, text.written), text.encode(content)));
        }
        edits.sort_by_key(|(span, _)| span.start);
        let (mut edited, mut done) = (String::with_capacity(self.body.len()), 0);
        for (span, written) in edits {
            if span.start >= done {
                edited.extend([&self.body[done..span.start], &written]);
                done = span.end;
            }
        }
        edited + &self.body[done..]
    }

    /// The body without those of the provider's tools that have these `names`.
    pub fn without_provider_tools(&self, names: &[&str]) -> String {
        let removed = self.provider_tools.iter().filter(|(name, _)| names.contains(&name.as_str()));
        let mut spans: Vec<_> = removed.map(|(_, span)| span.clone()).collect();
        // The provider rejects a request that insists on a tool which it does not offer.
        if let Some(choice) = &self.tool_choice {
            let has_tools_left = self.has_client_tools || spans.len() < self.provider_tools.len();
            if !has_tools_left || names.iter().any(|name| self.body[choice.clone()].contains(name)) {
                spans.push(choice.clone());
            }
        }
        spans.sort_by_key(|span| span.start);
        let (mut edited, mut done) = (String::with_capacity(self.body.len()), 0);
        for span in spans {
            if span.start < done {
                continue;
            }
            edited.push_str(&self.body[done..span.start]);
            done = span.end;
            // One comma goes with it: the one before it, or else the one after.
            if let Some(kept) = edited.trim_end().strip_suffix(',') {
                edited.truncate(kept.len());
            } else if let Some(rest) = self.body[done..].trim_start().strip_prefix(',') {
                done = self.body.len() - rest.len();
            }
        }
        edited + &self.body[done..]
    }
}

/// Where `slice`, which is a part of `body`, lies in it.
fn span_in(body: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - body.as_ptr().addr();
    start..start + slice.len()
}
