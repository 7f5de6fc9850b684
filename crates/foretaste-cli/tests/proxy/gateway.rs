//! The proxy as an `HTTPS_PROXY`. TLS and the sandbox are tested by `e2e/run`.

use std::sync::mpsc;

use super::*;

fn connect(proxy: &Proxy, to: &str) -> (u16, Client) {
    let mut client = proxy.client();
    client.send("CONNECT", to, &[], b"").expect("it is sent");
    (Message::read(&mut client.stream).expect("an answer").status(), client)
}

#[test]
fn this_machine_is_out_of_reach_unless_listed() {
    let (home, mock) = (Home::new(), Mock::start());
    let port = mock.url().rsplit(':').next().unwrap().to_owned();
    // This profile lets every public host through.
    let proxy = home.proxy(&["--profile", "audit"]);
    // Only the C libraries of Unix systems read the last two as addresses.
    let hosts = ["127.0.0.1", "localhost", "LOCALHOST.", "[::ffff:127.0.0.1]", "2130706433", "0x7f.1"];
    for host in &hosts[..if cfg!(unix) { 6 } else { 4 }] {
        assert_eq!(connect(&proxy, &format!("{host}:{port}")).0, 403, "{host}");
    }
    assert_eq!(proxy.post(&format!("{}/", mock.url()), b"").status(), 403);
    assert!(mock.requests().is_empty());

    home.configure(&format!("[profiles.mine]\nprivate_addresses = [\"127.0.0.1:{port}\"]"));
    let proxy = home.proxy(&["--profile", "mine"]);
    let (status, mut tunnel) = connect(&proxy, &format!("localhost:{port}"));
    assert_eq!((status, tunnel.post(MESSAGES, &[], &poisoned()).status()), (200, 200));
    assert_eq!(last(&mock).body, poisoned());
}

#[test]
fn an_unlisted_host_is_refused_and_traced() {
    let home = Home::new();
    assert_eq!(connect(&home.proxy(&[]), "elsewhere.invalid:443").0, 403);
    assert!(text(&home.output(&["trace", "show"]).stdout).contains("elsewhere.invalid"));
}

#[test]
fn plain_http_to_a_model_host_is_inspected_too() {
    let (_home, mock, proxy) = guarded(&[]);
    assert_eq!(proxy.post("http://API.anthropic.com./v1/messages", &poisoned()).status(), 200);
    assert!(mock.saw(MARKER) && !mock.saw("keys.example"));
}

#[test]
fn the_authority_is_private_and_its_key_is_never_printed() {
    let home = Home::new();
    let [first, again] = [(); 2].map(|()| text(&home.output(&["ca", "--proxy", "host.example:1"]).stdout));
    assert!(first == again && first.contains("BEGIN CERTIFICATE") && !first.contains("PRIVATE"));
    assert!(first.contains("HTTPS_PROXY=http://foretaste:") && first.contains("@host.example:1\n"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(fs::metadata(home.path(".config/foretaste/ca.json")).unwrap().mode() & 0o077, 0);
    }
}

#[test]
fn the_users_own_forward_proxy_is_kept() {
    let (tell, told) = mpsc::channel();
    let corporate = Server::start(move |request, reply| {
        tell.send((request.line.clone(), request.header("proxy-authorization").map(String::from))).unwrap();
        reply.whole(403, &[], b"")
    });
    let home = Home::new();
    let mut command = home.command(&["proxy", "--listen", "127.0.0.1:0", "--upstream", "https://model.invalid"]);
    let proxy = Proxy::start(command.env("https_proxy", format!("http://me:pw@{}", corporate.address)));
    assert_eq!(proxy.post(MESSAGES, b"{}").status(), 502);
    assert_eq!(told.try_recv(), Ok(("CONNECT model.invalid:443 HTTP/1.1".into(), Some("Basic bWU6cHc=".into()))));
}
