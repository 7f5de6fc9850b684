//! Reads how to reach each MCP server that a settings file declares.
//!
//! Every agent has a file of its own, but they all hold a table of servers by name, and differ only in a few keys.

use super::tree::Node;

/// What agents call their table of servers.
const TABLE_KEYS: [&str; 7] =
    ["mcpServers", "mcp_servers", "amp.mcpServers", "context_servers", "servers", "mcp", "extensions"];

// What they call the keys of one server.
const COMMAND_KEYS: [&str; 2] = ["command", "cmd"];
const URL_KEYS: [&str; 4] = ["url", "httpUrl", "serverUrl", "uri"];

/// How a server is reached. Variables such as `${NAME}` are not yet filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transport {
    /// It is started, and speaks over its standard input and output.
    Stdio(ServerCommand),
    /// It runs elsewhere.
    Http {
        /// Its address.
        url: String,
        /// The names and values of the headers that it is sent.
        headers: Vec<(String, String)>,
    },
}

/// The command that starts a server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerCommand {
    /// The program and its arguments.
    pub words: Vec<String>,
    /// The names and values of its own environment variables.
    pub variables: Vec<(String, String)>,
    /// The folder to start in, if one is given.
    pub folder: Option<String>,
}

/// One server of a file.
pub(crate) struct DeclaredServer {
    pub name: String,
    pub transport: Transport,
    pub is_switched_off: bool,
}

/// The servers in the tables of `settings`. With `is_table`, `settings` may itself be such a table.
pub(crate) fn declared_in(settings: &Node, is_table: bool) -> Vec<DeclaredServer> {
    let mut servers = Vec::new();
    for child in &settings.children {
        if is_table {
            add_server(child, &mut servers);
        }
        // VS Code nests its table as `mcp.servers`, and a workspace file puts that under `settings`.
        if TABLE_KEYS.contains(&child.key.as_str()) || child.key == "settings" {
            servers.extend(declared_in(child, child.key != "settings"));
        }
    }
    servers
}

fn add_server(entry: &Node, servers: &mut Vec<DeclaredServer>) {
    let name = if entry.key.is_empty() { scalar(entry, &["name"]).unwrap_or_default() } else { entry.key.clone() };
    let is = |key: &str, value: &str| scalar(entry, &[key]).as_deref() == Some(value);
    let is_switched_off = is("disabled", "true") || is("enabled", "false");
    let mut add = |transport| servers.push(DeclaredServer { name: name.clone(), transport, is_switched_off });
    // Cline may keep the rest one level down. Agents differ on which key wins, so an entry counts once for each.
    for table in last(entry, &["transport"]).into_iter().chain([entry]) {
        for key in COMMAND_KEYS {
            if let Some(command) = last(table, &[key]).and_then(|node| command(node, table)) {
                add(Transport::Stdio(command));
            }
        }
        for url in URL_KEYS.into_iter().filter_map(|key| scalar(table, &[key])) {
            add(Transport::Http { url, headers: headers(table) });
        }
    }
}

/// The command at `node` of a server's `entry`: a program, a list of words, or Zed's table with a `path`.
fn command(node: &Node, entry: &Node) -> Option<ServerCommand> {
    if node.is_table() {
        return command(last(node, &["path"])?, node);
    }
    let program = if node.children.is_empty() { std::slice::from_ref(node) } else { &node.children[..] };
    let arguments = last(entry, &["args"]).map_or(&[][..], |arguments| &arguments.children);
    let words: Vec<_> = program.iter().chain(arguments).map(|word| word.scalar.clone()).collect();
    let variables = pairs(entry, &["env", "envs", "environment"]).collect();
    (!words[0].is_empty()).then(|| ServerCommand { words, variables, folder: scalar(entry, &["cwd"]) })
}

fn headers(entry: &Node) -> Vec<(String, String)> {
    let mut headers: Vec<_> = pairs(entry, &["headers", "http_headers"]).collect();
    // Codex takes these two from variables that are given by their names alone.
    headers.extend(pairs(entry, &["env_http_headers"]).map(|(header, variable)| (header, format!("${{{variable}}}"))));
    if let Some(variable) = scalar(entry, &["bearer_token_env_var"]) {
        headers.push(("Authorization".to_owned(), format!("Bearer ${{{variable}}}")));
    }
    headers
}

fn last<'a>(table: &'a Node, keys: &[&str]) -> Option<&'a Node> {
    table.children.iter().rfind(|child| keys.contains(&child.key.as_str()))
}

fn scalar(table: &Node, keys: &[&str]) -> Option<String> {
    last(table, keys).map(|node| node.scalar.clone()).filter(|value| !value.is_empty())
}

fn pairs<'a>(table: &'a Node, keys: &[&str]) -> impl Iterator<Item = (String, String)> + use<'a> {
    let pairs = last(table, keys).into_iter().flat_map(|node| &node.children).filter(|pair| !pair.key.is_empty());
    pairs.map(|pair| (pair.key.clone(), pair.scalar.clone()))
}
