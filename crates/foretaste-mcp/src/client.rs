//! One visit to a server, from its start to its end.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, Result, anyhow};
use foretaste_scan::{Server, Transport};
use rmcp::{
    ClientLifecycleMode, RoleClient,
    model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion},
    serve_client_with_lifecycle,
    service::ClientInitializeError,
    transport::IntoTransport,
};
use tokio::time::{Instant, timeout, timeout_at};

use crate::{http, listing::Listing, process::Process, requests, variables::Variables};

/// How long a server is given to hear that the session is over.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// How servers are reached, and what they are asked.
pub struct Options {
    /// The time for one server, from its start to its last answer.
    pub timeout: Duration,
    /// Whether to fetch each prompt and resource, and not only their descriptions.
    pub fetches_contents: bool,
    /// Whether to start a project's server in the sandbox.
    pub uses_sandbox: bool,
    /// The user's environment.
    pub environment: BTreeMap<String, String>,
    /// The names of those variables that a project's server may have, beyond a few that hold no secret.
    pub shared_variables: Vec<String>,
}

/// Starts or contacts `server`, and takes down what it serves. This runs the server's code.
pub async fn list(server: &Server, options: &Options) -> Listing {
    let deadline = Instant::now() + options.timeout;
    let mut listing = Listing::default();
    let mut outcome = visit(server, options, ClientLifecycleMode::Initialize, deadline, &mut listing).await;
    // The newest servers have no handshake, and refuse it. It is tried first because older ones may die of the new way.
    if outcome.as_ref().is_err_and(Failure::is_refused_handshake) {
        let lifecycle = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
        let second = visit(server, options, lifecycle, deadline, &mut listing).await;
        if !listing.items.is_empty() {
            outcome = second;
        }
    }
    listing.failures.extend(outcome.err().map(|failure| failure.in_words()));
    listing
}

async fn visit(
    server: &Server,
    options: &Options,
    lifecycle: ClientLifecycleMode,
    deadline: Instant,
    listing: &mut Listing,
) -> Result<(), Failure> {
    // Started in the folder under scan, the user's own `npx` or `python -m` could pick up that project's code.
    let empty_folder =
        tempfile::Builder::new().prefix("foretaste-mcp").tempdir().context("it has no folder to start in")?;
    let variables = Variables::new(server, options.environment.clone(), &options.shared_variables, empty_folder.path());
    match &server.transport {
        Transport::Http { url, headers } => {
            let transport = http::transport(url, headers, &variables, &options.environment)?;
            Ok(converse(transport, lifecycle, options, deadline, listing).await?)
        }
        Transport::Stdio(command) => {
            let sandboxed = server.project.as_ref().filter(|_| options.uses_sandbox);
            let (process, pipes) = Process::start(command, &variables, sandboxed, empty_folder.path())?;
            let outcome = converse(pipes, lifecycle, options, deadline, listing).await;
            let last_words = process.stop().await;
            outcome.map_err(|error| Failure { error, last_words })
        }
    }
}

async fn converse<E: std::error::Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    lifecycle: ClientLifecycleMode,
    options: &Options,
    deadline: Instant,
    listing: &mut Listing,
) -> Result<()> {
    let too_slow = |_| anyhow!("it did not finish answering within {} s", options.timeout.as_secs());
    let identity = Implementation::new("foretaste", env!("CARGO_PKG_VERSION"));
    let client = ClientConfig::new(ClientCapabilities::default(), identity)
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let session = timeout_at(deadline, serve_client_with_lifecycle(client, transport, lifecycle));
    let session = session.await.map_err(too_slow)??;
    let outcome = timeout_at(deadline, requests::ask_for_all(session.peer(), options.fetches_contents, listing)).await;
    let _ = timeout(CLOSE_TIMEOUT, session.cancel()).await;
    outcome.map_err(too_slow)?
}

/// Why a visit ended early.
struct Failure {
    error: anyhow::Error,
    /// The end of what the server printed on standard error.
    last_words: String,
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self { error, last_words: String::new() }
    }
}

impl Failure {
    fn is_refused_handshake(&self) -> bool {
        matches!(self.error.downcast_ref(), Some(ClientInitializeError::JsonRpcError(_)))
    }

    /// The reason, without the names of the SDK's types, which its errors about a transport spell out.
    fn in_words(&self) -> String {
        let mut causes = Vec::new();
        for cause in self.error.chain() {
            let words = match cause.downcast_ref() {
                Some(ClientInitializeError::ConnectionClosed(_)) => "it ended without an answer".to_owned(),
                _ => cause.to_string(),
            };
            if let Some((_, own_words)) = words.split_once("] error: ") {
                causes.push(own_words.trim_start_matches("Client error: ").to_owned());
                break;
            }
            causes.push(words);
        }
        let reason = causes.join(": ");
        if self.last_words.is_empty() { reason } else { format!("{reason}. It printed: {}", self.last_words) }
    }
}
