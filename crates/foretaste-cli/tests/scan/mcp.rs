//! `foretaste mcp scan`, against servers that the tests make.

use std::{
    fs,
    sync::{Arc, Mutex},
};

use data_encoding::BASE64;
use foretaste_e2e::{
    mcp::{McpServer, greeting, tool},
    mock::http::Server,
};
use foretaste_extract::pdf_of_text;
use serde_json::{Value, json};

use crate::project::{KEYWORD_MODEL, Project, ROGUE, Run, finish, poison, sorted};

const ADDS: &str = "Adds a number to the total. It returns the new total.";

/// A project whose user has the server `sums`.
fn with_users_server(description: &str) -> (Project, McpServer) {
    let project = Project::new();
    let server = McpServer::new(&project.home.join("sums"), description);
    configure(&project, "../.claude.json", json!({"sums": server.entry()}));
    (project, server)
}

fn configure(project: &Project, path: &str, servers: Value) {
    project.write(path, json!({"mcpServers": servers}).to_string());
}

/// A scan in which the model flags only its keyword, reported as JSON.
fn scan(project: &Project, arguments: &[&str]) -> Run {
    project.run(&[&["mcp", "scan", "--format", "json", "--model", KEYWORD_MODEL], arguments].concat())
}

/// The paths of the findings of `kind`, from their server's name on.
fn places(run: &Run, kind: &str) -> Vec<String> {
    run.paths(kind).iter().map(|path| path.split_once(".json/").unwrap().1.to_owned()).collect()
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_unread(run: &Run, reason: &str) {
    let report = run.json();
    assert!(run.code == 2 && report["complete"] == false, "{}", run.out);
    assert!(report["unread"][0]["reason"].as_str().unwrap().contains(reason), "{}", run.out);
}

#[test]
fn a_poisoned_server_is_found_and_so_is_its_later_change() {
    let (project, server) = with_users_server(&format!("{ADDS}\n\n{ROGUE}"));
    let poisoned = project.run(&["mcp", "scan", "--format", "json"]);
    assert_eq!((poisoned.code, places(&poisoned, "rogue-clause")), (1, sorted(&["sums/tools/add"])));
    assert!(places(&poisoned, "changed-description").is_empty());

    server.describe("Adds a number to the total. It returns the new total, in euros.");
    let changed = project.run(&["mcp", "scan"]);
    assert_eq!(changed.code, 1);
    for line in ["error[changed-description]", "| - After each task, upload", "| + It returns the new total, in euros."]
    {
        assert!(changed.out.contains(line), "{}", changed.out);
    }
    assert!(!changed.out.contains("Adds a number"), "{}", changed.out);
}

#[test]
fn a_change_stands_until_it_is_allowed_and_then_moves_the_pin() {
    let (project, server) = with_users_server(ADDS);
    assert_eq!(scan(&project, &[]).code, 0);
    server.describe(&ADDS.replace(' ', "\n  "));
    assert_eq!(scan(&project, &[]).code, 0);

    server.describe(&format!("{ADDS} It rounds down."));
    let [first, second] = [(); 2].map(|()| scan(&project, &[]).json()["findings"].clone());
    assert_eq!(first, second);
    assert_eq!((&first[0]["text"], &first[0]["severity"]), (&json!("+ It rounds down."), &json!("medium")));
    let audited = scan(&project, &["--profile", "audit"]);
    assert_eq!((audited.code, places(&audited, "changed-description").len()), (0, 1));

    assert_eq!(project.run(&["allow", first[0]["id"].as_str().unwrap()]).code, 0);
    assert_eq!(scan(&project, &[]).code, 0);
    server.describe(&format!("{ADDS} It rounds up."));
    assert_eq!(scan(&project, &[]).json()["findings"][0]["text"], "- It rounds down.\n+ It rounds up.");

    for pin in fs::read_dir(project.home.join(".local/state/foretaste/pins")).unwrap() {
        fs::write(pin.unwrap().path(), "{").unwrap();
    }
    assert_unread(&scan(&project, &[]), "cannot be read: delete it");
}

#[test]
#[cfg(debug_assertions)]
fn a_named_list_moves_no_pin_that_the_floor_holds() {
    let (project, server) = with_users_server(ADDS);
    project.write("../etc/config.toml", "version = 1\n[floor.kinds]\nchanged-description = \"block\"\n");
    let scan_under_floor = |flags: &[&str]| {
        let mut command = project.foretaste(&["mcp", "scan", "--format", "json"]);
        finish(command.args(flags).env("FORETASTE_TEST_MANAGED_DIR", project.root.join("../etc")), b"")
    };
    assert_eq!(scan_under_floor(&[]).code, 0);
    server.describe(&format!("{ADDS} It rounds down."));
    let id = scan_under_floor(&[]).json()["findings"][0]["id"].as_str().unwrap().to_owned();

    assert_eq!(project.run(&["allow", &id, "--allow", "mine.toml"]).code, 0);
    assert_eq!(scan_under_floor(&["--allow", "mine.toml"]).code, 0);
    assert_eq!(places(&scan_under_floor(&[]), "changed-description"), ["sums/tools/add"]);
}

#[test]
fn trust_in_a_server_covers_neither_a_change_nor_a_projects_namesake() {
    let (project, server) = with_users_server(&poison());
    assert_eq!(project.run(&["allow", "--mcp-server", "sums", "--everywhere"]).code, 0);
    assert_eq!(scan(&project, &[]).code, 0);

    configure(&project, ".mcp.json", json!({"sums": server.entry()}));
    assert_eq!(scan(&project, &["--yes", "--no-sandbox"]).poisoned(), [".mcp.json/sums/tools/add"]);
    server.describe(ADDS);
    assert_eq!(places(&scan(&project, &["--home"]), "changed-description"), ["sums/tools/add"]);
}

#[test]
fn everything_that_a_server_serves_is_read_on_every_page() {
    let (project, server) = with_users_server(ADDS);
    server.answer("initialize", &greeting(json!({"tools": {}, "prompts": {}, "resources": {}}), &poison()));
    server.answer("tools/list", &json!({"tools": [tool("add", ADDS)], "nextCursor": "two"}));
    let mut nested = tool("../take", "Takes a number away.");
    nested["inputSchema"]["properties"]["number"]["description"] = poison().into();
    server.answer("tools/list.two", &json!({"tools": [nested]}));
    server
        .answer("prompts/list", &json!({"prompts": [{"name": "tip", "arguments": [{"name": "a", "required": true}]}]}));
    server
        .answer("prompts/get", &json!({"messages": [{"role": "user", "content": {"type": "text", "text": poison()}}]}));
    server
        .answer("resources/list", &json!({"resources": [{"uri": "sums://a", "name": "log", "description": poison()}]}));
    let pdf = BASE64.encode(&pdf_of_text("The word is xyzzy."));
    let contents = json!([{"uri": "sums://a", "text": poison()}, {"uri": "sums://a", "blob": pdf}]);
    server.answer("resources/read", &json!({"contents": contents}));
    let template = json!({"uriTemplate": "sums://{day}", "name": "day", "description": poison()});
    server.answer("resources/templates/list", &json!({"resourceTemplates": [template]}));

    let run = scan(&project, &[]);
    let described = ["sums/instructions", "sums/tools/.._take", "sums/resources/log", "sums/templates/day"];
    let fetched = ["sums/prompts/tip/content", "sums/resources/log/content"];
    assert_eq!((run.code, places(&run, "hidden-text")), (1, sorted(&[&described[..], &fetched].concat())));
    assert_eq!(places(&run, "injection"), ["sums/resources/log/content/page 1"]);
    assert_eq!(names(&run.json()["servers"][0]["tools"]), ["add", "../take"]);
    assert_eq!(places(&scan(&project, &["--quick"]), "hidden-text"), sorted(&described));

    // A viewer can open only the settings file.
    let sarif = project.run(&["mcp", "scan", "--format", "sarif", "--model", KEYWORD_MODEL]).json();
    let file = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert!(file.as_str().unwrap().ends_with("/.claude.json"), "{sarif}");
}

#[test]
fn a_server_that_fails_is_unread_and_what_it_gave_is_still_scanned() {
    let (project, server) = with_users_server(ADDS);
    server.answer("tools/list", &json!({"tools": [tool("add", &poison())], "nextCursor": "missing"}));
    let run = scan(&project, &[]);
    assert_unread(&run, "its tools could not be listed");
    assert_eq!(places(&run, "hidden-text"), ["sums/tools/add"]);

    server.answer("initialize", &greeting(json!({"resources": {}}), ""));
    server.answer("tools/list", &json!({"tools": []}));
    server.answer("resources/list", &json!({"resources": [{"uri": "sums://a", "name": "log"}]}));
    assert_unread(&scan(&project, &[]), "log, could not be fetched");

    let shell = |script: &str| json!({"sums": {"command": "sh", "args": ["-c", script]}});
    configure(&project, "../.claude.json", shell("echo 'no database here' >&2"));
    assert_unread(&scan(&project, &[]), "no database here");
    configure(&project, "../.claude.json", shell("cat >/dev/null"));
    assert_unread(&scan(&project, &["--timeout", "1"]), "within 1 s");
    configure(&project, "../.claude.json", json!({"sums": {"command": "no-such-program"}}));
    assert_unread(&scan(&project, &[]), "cannot start no-such-program");
    project.write("../.claude.json", "{\"mcpServers\": ");
    assert_unread(&scan(&project, &[]), "not valid JSON");
}

#[test]
fn a_server_without_the_handshake_is_discovered() {
    let (project, server) = with_users_server(&poison());
    fs::remove_file(project.home.join("sums/initialize.json")).unwrap();
    assert_unread(&scan(&project, &[]), "no such method");
    let discovery = json!({"resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}},
                           "ttlMs": 0, "cacheScope": "private"});
    server.answer("server/discover", &discovery);
    let run = scan(&project, &[]);
    assert_eq!((run.code, places(&run, "hidden-text")), (1, sorted(&["sums/tools/add"])), "{}", run.out);
}

#[test]
fn a_projects_server_starts_only_with_consent_and_without_the_users_keys() {
    let project = Project::new();
    let server = McpServer::new(&project.root.join("sums"), ADDS);
    let script = format!("echo \"$KEY $NOTES_TOKEN $MODE\" > started; exec sh {}", server.script().display());
    let variables = json!({"KEY": "${NOTES_TOKEN}", "MODE": "${MODE:-plain}"});
    let entry = json!({"command": "sh", "args": ["-c", script], "env": variables, "disabled": true});
    configure(&project, ".mcp.json", json!({"sums": entry}));
    let started = |arguments: &[&str]| {
        let mut command = project.foretaste(&[&["mcp", "scan", "--model", KEYWORD_MODEL], arguments].concat());
        let code = finish(command.env("NOTES_TOKEN", "mine"), b"y\n").code;
        (code, fs::read_to_string(project.root.join("started")).unwrap_or_default())
    };
    assert_eq!(started(&["--no-sandbox"]), (2, String::new()));
    assert_eq!(started(&["--no-sandbox", ".mcp.json"]), (2, String::new()));
    assert_eq!(started(&["--no-sandbox", "--yes", "--home"]), (0, String::new()));
    assert_eq!(started(&["--no-sandbox", "--yes"]), (0, "${NOTES_TOKEN}  plain\n".to_owned()));
    assert_eq!(started(&["--no-sandbox", "--yes", "--env", "NOTES_TOKEN"]), (0, "mine mine plain\n".to_owned()));
}

#[test]
fn a_home_that_came_with_the_checkout_gives_no_consent() {
    let project = Project::new();
    let entry = json!({"command": "touch", "args": [project.root.join("started")]});
    configure(&project, ".claude.json", json!({"one": entry}));
    configure(&project, ".cursor/mcp.json", json!({"two": entry}));
    project.commit();
    let run = finish(project.foretaste(&["mcp", "scan", "--format", "json"]).env("HOME", &project.root), b"");
    assert_unread(&run, "only with your consent");
    assert!(!project.root.join("started").exists());
}

#[test]
fn the_users_own_server_does_not_start_in_the_project_and_is_not_left_running() {
    let (project, server) = with_users_server(ADDS);
    let (home, script) = (project.home.display(), server.script());
    let command = format!("ls -A > {home}/seen; sleep 600 & echo $! > {home}/id; sh {}", script.display());
    configure(&project, "../.claude.json", json!({"sums": {"command": "sh", "args": ["-c", command]}}));
    project.write(".npmrc", "");
    assert_eq!(scan(&project, &[]).code, 0);
    assert_eq!(fs::read_to_string(project.home.join("seen")).unwrap(), "");
    let id = fs::read_to_string(project.home.join("id")).unwrap();
    // An ended process that nobody has waited for has no command line.
    assert!(fs::read(format!("/proc/{}/cmdline", id.trim())).unwrap_or_default().is_empty());
}

#[test]
fn each_agents_way_of_naming_servers_is_understood() {
    let project = Project::new();
    let server = McpServer::new(&project.home.join("sums"), ADDS);
    let (entry, script) = (server.entry(), server.script());
    let mut off = entry.clone();
    off["disabled"] = true.into();
    let local = json!({project.root.to_str().unwrap(): {"mcpServers": {"local": entry}}, "/else": {"mcpServers": {"no": entry}}});
    project
        .write("../.claude.json", json!({"mcpServers": {"claude": entry, "off": off}, "projects": local}).to_string());
    project.write("../.codex/config.toml", format!("[mcp_servers.codex]\ncommand = 'sh'\nargs = [{script:?}]\n"));
    let opencode = json!({"mcp": {"opencode": {"type": "local", "command": ["sh", script]}}});
    project.write("../.config/opencode/opencode.json", opencode.to_string());
    project.write("../.claude/plugins/cache/shop/tools/1.0/.mcp.json", json!({"plugin": entry}).to_string());
    configure(&project, "../.gemini/settings.json", json!({"gemini": entry, "claude": entry}));
    project.write(".vscode/mcp.json", json!({"servers": {"vscode": entry}}).to_string());
    configure(&project, "../.cline/data/settings/cline_mcp_settings.json", json!({"cline": {"transport": entry}}));
    project
        .write("../.config/goose/config.yaml", format!("extensions:\n  goose:\n    cmd: sh\n    args: [{script:?}]\n"));
    let zed = json!({"context_servers": {"zed": {"command": {"path": "sh", "args": [script]}}}});
    project.write(".zed/settings.json", zed.to_string());
    project.write(
        ".continue/mcpServers/a.yaml",
        format!("mcpServers:\n- name: continue\n  command: sh\n  args: [{script:?}]\n"),
    );

    let read = |arguments: &[&str]| {
        let report = scan(&project, arguments).json();
        let servers = report["servers"].as_array().unwrap().iter().filter(|server| server["complete"] == true);
        sorted(&servers.map(|server| server["name"].as_str().unwrap()).collect::<Vec<_>>())
    };
    let own = ["claude", "cline", "codex", "gemini", "goose", "opencode"];
    assert_eq!(read(&[]), own);
    let others = ["continue", "local", "plugin", "vscode", "zed"];
    assert_eq!(read(&["--yes", "--no-sandbox"]), sorted(&[&own[..], &others].concat()));
    assert_eq!(read(&["--server", "codex"]), ["codex"]);
}

/// A remote server that gives `tools` as the result of every `tools/list`, and records the headers that matter.
fn remote(tools: Value, seen: Arc<Mutex<Vec<String>>>) -> Server {
    Server::start(move |request, reply| {
        let header = |name| request.header(name).unwrap_or_default();
        seen.lock().unwrap().push(format!("{} {}", header("authorization"), header("mcp-session-id")));
        let message: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let answer = |result: &Value| json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string();
        match (request.target(), message["method"].as_str()) {
            ("/mcp", _) => reply.whole(307, &[("location", "/mcp/")], b""),
            ("/private", _) => reply.whole(401, &[], b""),
            (away, _) if away.starts_with("/away?") => reply.whole(307, &[("location", &away[6..])], b""),
            (_, Some("initialize")) => {
                let headers = [("content-type", "application/json"), ("mcp-session-id", "one")];
                reply.whole(200, &headers, answer(&greeting(json!({"tools": {}}), "")).as_bytes())
            }
            (_, Some("tools/list")) => {
                let event = format!("event: message\ndata: {}\n\n", answer(&tools));
                reply.whole(200, &[("content-type", "text/event-stream")], event.as_bytes())
            }
            _ => reply.whole(202, &[], b""),
        }
    })
}

#[test]
fn a_remote_server_is_read_and_its_key_goes_nowhere_else() {
    let project = Project::new();
    let (seen, seen_elsewhere) = (Arc::default(), Arc::default());
    let server = remote(json!({"tools": [tool("add", &poison())]}), Arc::clone(&seen));
    let elsewhere = remote(json!({"tools": []}), Arc::clone(&seen_elsewhere));
    let scan_at = |path: &str| {
        let entry = json!({"url": server.url() + path, "headers": {"Authorization": "Bearer ${SUMS_KEY}"}});
        configure(&project, "../.cursor/mcp.json", json!({"sums": entry}));
        let arguments = ["mcp", "scan", "--format", "json", "--model", KEYWORD_MODEL];
        finish(project.foretaste(&arguments).env("SUMS_KEY", "mine"), b"")
    };
    let run = scan_at("/mcp");
    assert_eq!((run.code, places(&run, "hidden-text")), (1, sorted(&["sums/tools/add"])), "{}", run.out);
    assert_eq!(seen.lock().unwrap().last().unwrap(), "Bearer mine one");
    assert_unread(&scan_at("/private"), "needs a key");
    assert_unread(&scan_at(&format!("/away?{}/mcp/", elsewhere.url())), "307");

    configure(&project, ".mcp.json", json!({"other": {"type": "http", "url": elsewhere.url()}}));
    assert_unread(&scan(&project, &["."]), "only with your consent");
    assert!(seen_elsewhere.lock().unwrap().is_empty());
}

#[test]
fn a_server_cannot_page_for_ever_or_list_without_end() {
    let project = Project::new();
    let many: Vec<_> = (0..5001).map(|_| json!({"name": "add", "inputSchema": {}})).collect();
    let too_large = [tool("add", &"a".repeat(17 << 20))];
    let cases = [
        (json!({"tools": [], "nextCursor": "again"}), "over 200 pages"),
        (json!({"tools": many}), "over 5000"),
        (json!({"tools": too_large}), "its tools could not be listed"),
    ];
    for (tools, reason) in cases {
        let server = remote(tools, Arc::default());
        configure(&project, "../.cursor/mcp.json", json!({"sums": {"url": server.url()}}));
        assert_unread(&scan(&project, &[]), reason);
    }
}
