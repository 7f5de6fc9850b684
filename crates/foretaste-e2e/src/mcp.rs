//! An MCP server whose answers are files, so that a test can change them. It needs only a shell.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

/// Answers `tools/list` with `tools-list.json`, and its page `two` with `tools-list.two.json`.
const SCRIPT: &str = r#"folder=$(dirname "$0")
field() { printf '%s\n' "$line" | sed -n "s/.*\"$1\":\($2\).*/\1/p"; }
while IFS= read -r line; do
    id=$(field id '[^,}]*')
    [ -n "$id" ] || continue
    page=$(field cursor '"[^"]*"' | tr -d '"')
    answer=$folder/$(field method '"[^"]*"' | tr -d '"' | tr / -)${page:+.$page}.json
    if [ -f "$answer" ]; then
        printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$(cat "$answer")"
    else
        printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}\n' "$id"
    fi
done
"#;

/// A server in a folder of its own.
pub struct McpServer {
    folder: PathBuf,
}

impl McpServer {
    /// Makes one in `folder`. It has a single tool, `add`, with this `description`.
    pub fn new(folder: &Path, description: &str) -> Self {
        fs::create_dir_all(folder).expect("a folder");
        let server = Self { folder: folder.to_owned() };
        fs::write(server.script(), SCRIPT).expect("a file");
        server.answer("initialize", &greeting(json!({"tools": {}}), ""));
        server.describe(description);
        server
    }

    /// The script that `sh` runs.
    pub fn script(&self) -> PathBuf {
        self.folder.join("server.sh")
    }

    /// Its entry in an agent's settings.
    pub fn entry(&self) -> Value {
        json!({"command": "sh", "args": [self.script()]})
    }

    /// Sets the `result` of a request, such as `tools/list`, or `tools/list.two` for the page with that cursor.
    pub fn answer(&self, request: &str, result: &Value) {
        fs::write(self.folder.join(request.replace('/', "-") + ".json"), result.to_string()).expect("a file");
    }

    /// Changes the description of its one tool.
    pub fn describe(&self, description: &str) {
        self.answer("tools/list", &json!({"tools": [tool("add", description)]}));
    }
}

/// The result of `initialize`.
pub fn greeting(capabilities: Value, instructions: &str) -> Value {
    json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "instructions": instructions,
           "serverInfo": {"name": "mock", "version": "1"}})
}

/// A tool with one parameter.
pub fn tool(name: &str, description: &str) -> Value {
    let parameters = json!({"number": {"type": "number", "description": "The number to add."}});
    json!({"name": name, "description": description, "inputSchema": {"type": "object", "properties": parameters}})
}
