//! What must pass untouched, and upstreams that misbehave.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener},
    sync::{Arc, Barrier, Mutex, mpsc},
    thread,
    time::Duration,
};

use super::*;
use crate::mock::http::read_chunk;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory")
}

/// One stored meta-block and an empty last one (RFC 7932, section 9.2).
fn brotli(bytes: &[u8]) -> Vec<u8> {
    let header = ((bytes.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes();
    [&header[..3], bytes, &[3]].concat()
}

#[test]
fn compressed_requests_are_read() {
    let (_home, mock, proxy) = guarded(&[]);
    let zstd = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    for (name, encode) in [("gzip", gzip as fn(&[u8]) -> _), ("zstd", zstd), ("br", brotli)] {
        let (headers, clean) = ([("content-encoding", name)], encode(&reading("All is well.")));
        proxy.client().post(MESSAGES, &headers, &clean);
        assert_eq!((last(&mock).header("content-encoding"), last(&mock).body), (Some(name), clean));

        assert_eq!(proxy.client().post(MESSAGES, &headers, &encode(&poisoned())).status(), 200);
        assert!(last(&mock).text().contains(MARKER) && last(&mock).header("content-encoding").is_none(), "{name}");
    }
}

#[test]
fn credentials_errors_and_compressed_answers_pass_untouched() {
    let upstream = Server::start(|request, reply| {
        let seen = ["authorization", "x-api-key", "content-length"].map(|name| request.header(name).unwrap_or("none"));
        let seen = format!("{} {}", request.target(), seen.join(" "));
        reply.whole(429, &[("retry-after", "7"), ("content-encoding", "gzip"), ("x-seen", &seen)], &gzip(b"slow down"))
    });
    let home = Home::new();
    let proxy = home.proxy(&["--upstream", &format!("{}/base/", upstream.url())]);
    let mut client = proxy.client();
    let request = "POST /v1/messages?beta=true HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer a\r\nX-Api-Key: b\r\n\
                   Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n";
    client.stream.get_mut().write_all(request.as_bytes()).unwrap();
    let response = Message::read(&mut client.stream).unwrap();
    assert_eq!((response.status(), response.header("retry-after")), (429, Some("7")));
    assert_eq!(response.header("x-seen"), Some("/base/v1/messages?beta=true Bearer a b 2"));
    assert_eq!(response.body, gzip(b"slow down"));
}

#[test]
fn each_event_goes_on_before_the_next_is_sent() {
    let turn = Arc::new(Barrier::new(2));
    let upstreams_turn = turn.clone();
    let upstream = Server::start(move |_, reply| {
        reply.start(200, &[("content-type", "text/event-stream")])?;
        for count in 0..3 {
            reply.chunk(format!("data: {count}\n\n").as_bytes())?;
            upstreams_turn.wait();
        }
        reply.end()
    });
    let home = Home::new();
    let proxy = home.proxy(&["--upstream", &upstream.url()]);
    for body in [reading("All is well."), poisoned()] {
        let mut client = proxy.client();
        client.send("POST", MESSAGES, &[], &body).unwrap();
        Message::read_head(&mut client.stream).unwrap();
        for count in 0..3 {
            assert_eq!(text(&read_chunk(&mut client.stream).unwrap().unwrap()), format!("data: {count}\n\n"));
            turn.wait();
        }
        assert_eq!(read_chunk(&mut client.stream).unwrap(), None);
    }
}

#[test]
fn hanging_up_cancels_a_slow_upstream() {
    for answer in ["", "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n"] {
        let (tell, told) = mpsc::channel();
        let upstream = Server::accepting(move |stream| {
            Message::read(&mut BufReader::new(&stream)).unwrap();
            (&stream).write_all(answer.as_bytes()).unwrap();
            tell.send("asked").unwrap();
            assert!(matches!((&stream).read(&mut [0]), Ok(0) | Err(_)));
            tell.send("closed").unwrap();
        });
        let home = Home::new();
        let proxy = home.proxy(&["--upstream", &upstream.url()]);
        let mut client = proxy.client();
        client.send("POST", MESSAGES, &[], b"{}").unwrap();
        assert_eq!(told.recv_timeout(Duration::from_secs(60)), Ok("asked"));
        assert!(answer.is_empty() || Message::read_head(&mut client.stream).is_ok());
        // A client that closes its side at once is taken to be waiting for the answer.
        thread::sleep(Duration::from_millis(2200));
        drop(client);
        assert_eq!(told.recv_timeout(Duration::from_secs(60)), Ok("closed"));
    }
}

#[test]
fn a_dying_upstream_never_looks_like_a_whole_answer() {
    let upstream = Server::start(|request, reply| {
        if request.target().contains("late") {
            reply.start(200, &[("content-type", "text/event-stream")])?;
            reply.chunk(b"data: 1\n\n")?;
        }
        Err(io::Error::other("it dies"))
    });
    let home = Home::new();
    let proxy = home.proxy(&["--upstream", &upstream.url()]);
    for body in [reading("All is well."), poisoned()] {
        assert_eq!(proxy.post(MESSAGES, &body).status(), 502);
        let mut client = proxy.client();
        client.send("POST", "/v1/messages?late", &[], &body).unwrap();
        assert!(Message::read(&mut client.stream).is_err());
    }

    let closed = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = home.proxy(&["--upstream", &format!("http://{}", closed.local_addr().unwrap())]);
    drop(closed);
    assert!(error_message(&proxy.post(MESSAGES, b"{}")).contains("cannot reach 127.0.0.1"));
}

#[test]
fn there_is_no_way_around_inspection() {
    let asked = Arc::new(Mutex::new(0));
    let count = asked.clone();
    let upstream = Server::start(move |_, reply| {
        *count.lock().unwrap() += 1;
        reply.whole(307, &[("location", "https://me:SECRET@moved.example/v1/messages?key=SECRET")], b"")
    });
    let home = Home::new();
    let proxy = home.proxy(&["--upstream", &upstream.url()]);
    let mut client = proxy.client();
    client.send("GET", "/v1/responses", &[("connection", "Upgrade"), ("upgrade", "websocket")], b"").unwrap();
    assert_eq!(Message::read(&mut client.stream).unwrap().status(), 426);
    for header in [("host", "rebound.example"), ("origin", "https://page.example")] {
        assert_eq!(proxy.client().post(MESSAGES, &[header], b"{}").status(), 403);
    }
    assert_eq!(proxy.post("/v1/files", format!("--form\r\n\r\n{INJECTION}\r\n--form--").as_bytes()).status(), 451);
    assert_eq!(*asked.lock().unwrap(), 0);

    for redirected in [proxy.post(MESSAGES, b"{}"), proxy.post("/v1/unknown", &poisoned())] {
        assert!(redirected.header("location").is_none() && !redirected.text().contains("SECRET"));
        assert!(error_message(&redirected).contains("moved.example/v1/messages"));
    }
}

#[test]
fn concurrent_streams_keep_their_own_bytes() {
    const STREAMS: usize = 50;
    let all_open = Barrier::new(STREAMS);
    let upstream = Server::start(move |request, reply| {
        reply.start(200, &[])?;
        all_open.wait();
        request.body.chunks(16).try_for_each(|chunk| reply.chunk(chunk))?;
        reply.end()
    });
    let home = Home::new();
    let proxy = &home.proxy(&["--upstream", &upstream.url()]);
    thread::scope(|scope| {
        for body in (0..STREAMS).map(|number| reading(&format!("Row {number} of the table."))) {
            scope.spawn(move || assert_eq!(proxy.post(MESSAGES, &body).body, body));
        }
    });
}

#[test]
fn a_client_that_closes_its_sending_side_gets_its_answer_and_then_the_end() {
    let (_home, _mock, proxy) = guarded(&[]);
    for body in [poisoned(), b"{broken".into()] {
        let mut client = proxy.client();
        client.send("POST", MESSAGES, &[], &body).unwrap();
        client.stream.get_ref().shutdown(Shutdown::Write).unwrap();
        assert_eq!(Message::read(&mut client.stream).unwrap().status(), if body.len() > 10 { 200 } else { 451 });
        assert_eq!(client.stream.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn a_ping_inside_a_held_call_reaches_the_client() {
    const PING: &str = "event: ping\ndata: {\"type\": \"ping\"}\n\n";
    let (tell, told) = mpsc::channel();
    let told = Mutex::new(told);
    let upstream = Server::start(move |_, reply| {
        let events = mock::replies::Format::Anthropic.events(0, Some(&mock::Call::new("Bash", json!({}))));
        reply.start(200, &[("content-type", "text/event-stream")])?;
        reply.chunk((events[1].clone() + PING).as_bytes())?;
        told.lock().unwrap().recv_timeout(Duration::from_secs(60)).ok();
        reply.end()
    });
    let home = Home::new();
    let proxy = home.proxy(&["--upstream", &upstream.url()]);
    let mut client = proxy.client();
    client.send("POST", MESSAGES, &[], &poisoned()).unwrap();
    Message::read_head(&mut client.stream).unwrap();
    assert_eq!(text(&read_chunk(&mut client.stream).unwrap().unwrap()), PING);
    tell.send(()).unwrap();
}

#[test]
fn stalled_uploads_neither_shut_out_small_requests_nor_end_a_large_one_for_good() {
    let (_home, _mock, proxy) = guarded(&[]);
    let head = format!("POST {MESSAGES} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n", 64 << 20);
    let most = vec![b' '; 62 << 20];
    let stall = |_| {
        let mut client = proxy.client();
        client
            .stream
            .get_mut()
            .write_all(head.as_bytes())
            .and_then(|()| client.stream.get_mut().write_all(&most))
            .unwrap();
        client
    };
    let _stalled: Vec<_> = (0..9).map(stall).collect();
    let large = proxy.post(MESSAGES, &most);
    assert_eq!((large.status(), large.header("x-should-retry")), (503, None), "{}", large.text());
    assert_eq!(proxy.post(MESSAGES, &reading("All is well.")).status(), 200);
}
