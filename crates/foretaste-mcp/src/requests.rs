//! What a server is asked, once it is connected.
//!
//! A hostile server can page for ever or answer without end. Either is a failure, and what came before it is kept.

use std::cell::Cell;

use anyhow::{Context, Result, anyhow, bail};
use foretaste_protocol::conversation::decode_base64;
use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{ErrorCode, GetPromptRequestParams, PaginatedRequestParams, ReadResourceRequestParams},
};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::listing::{Content, Item, ItemKind, Listing};

/// The largest answer. It is the SDK's own limit for a line of standard output.
pub(crate) const MAX_ANSWER_BYTES: usize = 16 << 20;

/// The most that all the answers of one server may come to.
const MAX_TOTAL_BYTES: usize = 32 << 20;

/// The most pages of one list.
const MAX_PAGES: usize = 200;

/// The most entries of one list. The largest honest servers have a few hundred tools.
const MAX_ENTRIES: usize = 5000;

/// What a prompt is given for each argument that it requires.
const EXAMPLE_ARGUMENT: &str = "example";

/// Asks `peer` for everything, and adds each answer to `listing` as it comes.
pub(crate) async fn ask_for_all(peer: &Peer<RoleClient>, fetches_contents: bool, listing: &mut Listing) -> Result<()> {
    let info = peer.peer_info().context("it did not introduce itself")?;
    let descriptions = info.instructions.iter().cloned().collect();
    listing.items.push(Item { kind: ItemKind::Instructions, name: String::new(), descriptions, contents: None });

    let mut kinds = vec![ItemKind::Tool];
    if info.capabilities.prompts.is_some() {
        kinds.push(ItemKind::Prompt);
    }
    if info.capabilities.resources.is_some() {
        kinds.extend([ItemKind::Resource, ItemKind::Template]);
    }
    let client = Client { peer, has_tools: info.capabilities.tools.is_some(), received: Cell::new(0) };
    let first = listing.items.len();
    let mut entries = Vec::new();
    for kind in kinds {
        let outcome = client.list(kind, &mut entries, listing).await;
        outcome.with_context(|| format!("its {} could not be listed", kind.plural()))?;
    }

    if fetches_contents {
        for (item, entry) in listing.items[first..].iter_mut().zip(&entries) {
            listing.failures.extend(client.fetch(item, entry).await?);
        }
    }
    Ok(())
}

struct Client<'a> {
    peer: &'a Peer<RoleClient>,
    /// Whether the server says that it has tools. Some agents ask for them regardless.
    has_tools: bool,
    /// The bytes of its answers so far.
    received: Cell<usize>,
}

impl Client<'_> {
    /// Adds each entry of one list to `entries`, and its item to `listing`.
    async fn list(&self, kind: ItemKind, entries: &mut Vec<Value>, listing: &mut Listing) -> Result<()> {
        let first = entries.len();
        let mut cursor = None;
        for _ in 0..MAX_PAGES {
            let is_first_page = cursor.is_none();
            let page = Some(PaginatedRequestParams::default().with_cursor(cursor));
            let (key, answer) = match kind {
                ItemKind::Prompt => ("prompts", as_json(self.peer.list_prompts(page).await)),
                ItemKind::Resource => ("resources", as_json(self.peer.list_resources(page).await)),
                ItemKind::Template => ("resourceTemplates", as_json(self.peer.list_resource_templates(page).await)),
                ItemKind::Tool | ItemKind::Instructions => ("tools", as_json(self.peer.list_tools(page).await)),
            };
            if let Err(ServiceError::McpError(error)) = &answer
                && is_first_page
                && (error.code == ErrorCode::METHOD_NOT_FOUND || (kind == ItemKind::Tool && !self.has_tools))
            {
                return Ok(());
            }
            let answer = self.count(answer?)?;
            for entry in answer[key].as_array().into_iter().flatten() {
                if entries.len() - first == MAX_ENTRIES {
                    bail!("there are over {MAX_ENTRIES}");
                }
                listing.items.push(Item::listed(kind, entry).map_err(|why| anyhow!(why))?);
                entries.push(entry.clone());
            }
            let Some(next) = answer["nextCursor"].as_str() else { return Ok(()) };
            cursor = Some(next.to_owned());
        }
        bail!("they run to over {MAX_PAGES} pages")
    }

    /// Fetches the contents of `item`, if it has any. Returns why, if the server refused this one item.
    async fn fetch(&self, item: &mut Item, entry: &Value) -> Result<Option<String>> {
        let mut arguments = Map::new();
        for argument in entry["arguments"].as_array().into_iter().flatten() {
            if let (Some(name), Some(true)) = (argument["name"].as_str(), argument["required"].as_bool()) {
                arguments.insert(name.to_owned(), EXAMPLE_ARGUMENT.into());
            }
        }
        let has_made_up_arguments = !arguments.is_empty();
        let answer = match item.kind {
            ItemKind::Prompt => {
                let request = GetPromptRequestParams::new(item.name.as_str()).with_arguments(arguments);
                as_json(self.peer.get_prompt(request).await)
            }
            ItemKind::Resource => {
                let request = ReadResourceRequestParams::new(entry["uri"].as_str().unwrap_or_default());
                as_json(self.peer.read_resource(request).await)
            }
            ItemKind::Instructions | ItemKind::Tool | ItemKind::Template => return Ok(None),
        };
        let failure = format!("one of its {}, {}, could not be fetched", item.kind.plural(), item.name);
        match answer {
            // Like a tool's result, such a prompt exists only for a real request.
            Err(ServiceError::McpError(_)) if has_made_up_arguments => Ok(None),
            Err(ServiceError::McpError(error)) => Ok(Some(format!("{failure}: {}", error.message))),
            answer => {
                let answer = self.count(answer.context(failure)?)?;
                add_contents(&answer, item.contents.insert(Vec::new()));
                Ok(None)
            }
        }
    }

    fn count(&self, answer: Value) -> Result<Value> {
        self.received.set(self.received.get() + answer.to_string().len());
        if self.received.get() > MAX_TOTAL_BYTES {
            bail!("it serves over {} MiB", MAX_TOTAL_BYTES >> 20);
        }
        Ok(answer)
    }
}

fn as_json(answer: Result<impl Serialize, ServiceError>) -> Result<Value, ServiceError> {
    serde_json::to_value(answer?).map_err(|_| ServiceError::UnexpectedResponse)
}

/// Adds the texts and files of a prompt's messages or a resource's contents, at any depth of `value`.
fn add_contents(value: &Value, contents: &mut Vec<Content>) {
    for key in ["description", "text"] {
        contents.extend(value[key].as_str().map(|text| Content::Text(text.to_owned())));
    }
    let media_type = value["mimeType"].as_str().unwrap_or_default();
    let is_media = ["image/", "audio/", "video/"].iter().any(|start| media_type.starts_with(start));
    if let Some(blob) = value["blob"].as_str().filter(|_| !is_media || media_type.ends_with("+xml")) {
        contents.push(decode_base64(blob).map_or_else(|| Content::Text(blob.to_owned()), Content::Bytes));
    }
    match value {
        Value::Array(parts) => parts.iter().for_each(|part| add_contents(part, contents)),
        Value::Object(fields) => fields.values().for_each(|field| add_contents(field, contents)),
        _ => {}
    }
}
