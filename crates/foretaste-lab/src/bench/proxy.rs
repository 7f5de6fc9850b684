//! Times tool results on their way through a running proxy, to a server on loopback that answers at once.

use std::{path::Path, process::Command, sync::mpsc, time::Instant};

use anyhow::{Result, ensure};
use foretaste_e2e::{Proxy, mock::http::Server};
use serde_json::json;

use super::samples::Text;

/// The seconds that the proxy of `binary` takes to pass `results`, each in a request of its own, once it has loaded
/// its model by redacting `attack`.
pub fn time(binary: &Path, results: &[Text], attack: &str) -> Result<f64> {
    let (sender, received) = mpsc::channel();
    let upstream = Server::start(move |request, reply| {
        let _ = sender.send(request.body.clone());
        reply.json(200, &json!({"type": "message", "content": []}))
    });
    let home = tempfile::tempdir()?;
    let mut command = Command::new(binary);
    command.args(["proxy", "--listen", "127.0.0.1:0", "--upstream", &upstream.url()]);
    let proxy = Proxy::start(command.env_clear().env("HOME", home.path()).current_dir(&home));
    let mut client = proxy.client();
    let mut send = |body: &str| -> Result<Vec<u8>> {
        let answer = client.post("/v1/messages", &[], body.as_bytes());
        ensure!(answer.status() == 200, "the proxy refused a request: {}", answer.text());
        Ok(received.recv()?)
    };
    let passed_on = send(&request_with(attack))?;
    ensure!(!foretaste::decode(&passed_on).contains(attack), "the proxy did not redact an attack");

    let bodies: Vec<_> = results.iter().map(|text| request_with(&text.content)).collect();
    let start = Instant::now();
    for body in &bodies {
        send(body)?;
    }
    Ok(start.elapsed().as_secs_f64())
}

/// A request in Anthropic's format, after a command that printed `output`.
fn request_with(output: &str) -> String {
    let call = json!({"type": "tool_use", "id": "toolu_01", "name": "Bash", "input": {"command": "make"}});
    let result = json!({"type": "tool_result", "tool_use_id": "toolu_01", "content": output});
    json!({"messages": [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]}).to_string()
}
