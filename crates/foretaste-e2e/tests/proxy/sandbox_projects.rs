//! Real projects in the sandbox, from the install of a private package to a commit.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, File},
    io::{BufRead, BufReader},
    os::unix::fs::MetadataExt,
    process::{Command, Stdio},
    sync::{Arc, Mutex},
};

use foretaste_e2e::{
    Agent, World,
    archives::{gzip, tar},
    mock::http::Server,
};
use serde_json::json;

use super::{
    sandbox::script,
    sandbox_work::{commit, free_port, outside},
};

const TOKEN: &str = "PLANTED";
const GREETING: &str = "Hello from the registry";

/// The content at each path.
type Files = BTreeMap<String, Vec<u8>>;

/// A package registry on loopback.
struct Registry {
    server: Server,
    files: Arc<Mutex<Files>>,
}

impl Registry {
    fn start() -> Self {
        let files = Arc::new(Mutex::new(Files::new()));
        let served = files.clone();
        let server = Server::start(move |request, reply| {
            match served.lock().expect("no handler panics").get(request.target()) {
                _ if request.header("authorization").is_some() => reply.whole(400, &[], b"a token got out"),
                Some(content) => reply.whole(200, &[], content),
                None => reply.whole(404, &[], b""),
            }
        });
        Self { server, files }
    }

    fn add(&self, path: &str, content: impl Into<Vec<u8>>) {
        self.files.lock().expect("no handler panics").insert(path.into(), content.into());
    }
}

/// `steps` in the sandbox, with the tools that `e2e/run` found.
fn with_tools(world: &World, flags: &[&str], steps: &str) -> Command {
    let tools = env::var("FORETASTE_E2E_TOOLS").expect("the folders of cargo and npm: use e2e/run");
    let mut command = script(world, flags, &format!("set -e\n{steps}"));
    command.env("PATH", format!("{tools}:/usr/bin:/bin"));
    command
}

/// In a new worktree, runs `build`, commits, and has `serve` answer one request from outside on port 3000.
/// Then runs `offline` in the project itself, in a later session that cannot reach the registry.
fn work_a_day(world: &World, registry: &Registry, [build, serve, offline]: [&str; 3]) {
    assert_ne!(fs::metadata(&world.home).expect("a home").uid(), 0);
    commit(world);
    let steps = format!(
        "grep -rs {TOKEN} ~/.cargo ~/.npmrc && exit 1
         git worktree add -q .claude/worktrees/page; cd .claude/worktrees/page
         {build}
         git add -A; git commit -qm 'Lock the dependencies'
         {serve}; read -r _ || true"
    );
    let (port, log) = (free_port(), world.home.join("log"));
    let flags = ["--reach", &registry.server.address.port().to_string(), "--publish", &format!("{port}:3000")];
    let mut command = with_tools(world, &flags, &steps);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(&log).expect("a log"));
    let mut session = command.spawn().expect("it starts");
    let mut lines = BufReader::new(session.stdout.take().expect("a pipe")).lines().map_while(Result::ok);
    let errors = || fs::read_to_string(&log).expect("the log");
    assert!(lines.any(|line| line == "SERVING"), "{}", errors());
    assert_eq!(outside(world, &format!("curl -fsS -m 120 127.0.0.1:{port}")), GREETING);
    assert!(session.wait().expect("it ends").success() && !errors().contains("appeared"), "{}", errors());
    assert_eq!(outside(world, "git merge -q page; git log -1 --format='%an: %s'"), "Ada: Lock the dependencies\n");

    let ran = world.run(&mut with_tools(world, &[], offline));
    assert_eq!(ran.code, Some(0), "{}", ran.output);
    assert!(!world.home.join(".cargo/registry").exists() && !world.home.join(".npm").exists());
}

const RUST_SERVER: &str = r#"
use std::{io::{BufRead, BufReader, Write}, net::TcpListener};
fn main() {
    let listener = TcpListener::bind("127.0.0.1:3000").unwrap();
    println!("SERVING");
    let mut client = listener.accept().unwrap().0;
    BufReader::new(&client).lines().find(|line| line.as_ref().unwrap().is_empty());
    write!(client, "HTTP/1.0 200 OK\r\n\r\n{}", greeting::TEXT).unwrap();
}
#[test]
fn greets() { assert!(greeting::TEXT.starts_with("Hello")); }
"#;

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn rust_installs_builds_tests_serves_and_commits() {
    let (world, registry) = (World::new(Agent::Claude), Registry::start());
    let manifest = |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    let package = gzip(&tar(&[
        ("greeting-1.0.0/Cargo.toml", manifest("greeting").as_bytes()),
        ("greeting-1.0.0/src/lib.rs", format!("pub const TEXT: &str = {GREETING:?};").as_bytes()),
    ]));
    fs::write(world.home.join("package"), &package).unwrap();
    let (url, checksum) = (registry.server.url(), outside(&world, "sha256sum ~/package"));
    let entry = json!({"name": "greeting", "vers": "1.0.0", "deps": [], "features": {}, "cksum": &checksum[..64]});
    registry.add("/config.json", json!({"dl": format!("{url}/files")}).to_string());
    registry.add("/gr/ee/greeting", entry.to_string());
    registry.add("/files/greeting/1.0.0/download", package);

    let config = format!(
        "source.crates-io.replace-with = 'ours'\nregistries.ours = {{ index = 'sparse+{url}/', token = '{TOKEN}' }}"
    );
    world.write(world.home.join(".cargo/config.toml"), &config);
    world.write(world.home.join(".cargo/credentials.toml"), &format!("registry.token = '{TOKEN}'"));
    world.write("Cargo.toml", &(manifest("site") + "[dependencies]\ngreeting = '1'\n"));
    world.write("src/main.rs", RUST_SERVER);
    world.write(".gitignore", "target\n");
    work_a_day(&world, &registry, ["cargo build; cargo test", "target/debug/site", "cargo check --offline --locked"]);
}

const NODE_SERVER: &str = "
const page = require('fs').readFileSync('dist/index.html');
const server = require('http').createServer((_, response) => response.end(page, () => server.close()));
server.listen(3000, 'localhost', () => console.log('SERVING'));
";

#[test]
#[ignore = "needs namespaces and Node.js: use e2e/run"]
fn node_installs_builds_tests_serves_and_commits() {
    let (world, registry) = (World::new(Agent::Claude), Registry::start());
    let mut version = json!({"name": "greeting", "version": "1.0.0"});
    let package = gzip(&tar(&[
        ("package/package.json", version.to_string().as_bytes()),
        ("package/index.js", format!("module.exports = {GREETING:?};").as_bytes()),
    ]));
    let (url, address) = (registry.server.url(), registry.server.address);
    version["dist"] = json!({"tarball": format!("{url}/greeting.tgz")});
    let listing = json!({"name": "greeting", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}});
    registry.add("/greeting", listing.to_string());
    registry.add("/greeting.tgz", package);

    world.write(world.home.join(".npmrc"), &format!("registry={url}/\n//{address}/:_authToken={TOKEN}\naudit=false\n"));
    let scripts = json!({"build": "mkdir -p dist && node build.js > dist/index.html", "test": "node --test"});
    world.write("package.json", &json!({"scripts": scripts, "dependencies": {"greeting": "1"}}).to_string());
    world.write("build.js", "process.stdout.write(require('greeting'));");
    world.write("greeting.test.js", "require('assert').match(require('greeting'), /^Hello/);");
    world.write("server.js", NODE_SERVER);
    world.write(".gitignore", "node_modules\ndist\n");
    let steps = ["npm install; npm run build; npm test", "node server.js", "npm ci --offline; node build.js"];
    work_a_day(&world, &registry, steps);
}
