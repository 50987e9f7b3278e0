use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use locksim_test_support::Client;

use crate::process::{Server, assert_refused, locksim, output_of};

const JSON: &str = "Content-Type: application/json";
const OWN: &str = "Host: localhost:1";
const KILL: &str = r#"{"action":"kill n1"}"#;

/// The whole response, after "HTTP/1.1 ".
fn request(server: &Server, target: &str, headers: &[&str], body: &str) -> String {
    let mut stream = TcpStream::connect(server.ready["dashboard"].as_str().unwrap()).unwrap();
    let (headers, length) = (headers.join("\r\n"), body.len());
    let ending = format!("Connection: close\r\nContent-Length: {length}\r\n\r\n{body}");
    stream.write_all(format!("{target} HTTP/1.1\r\n{headers}\r\n{ending}").as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response.split_off("HTTP/1.1 ".len())
}

fn status(server: &Server, target: &str, headers: &[&str], body: &str) -> u16 {
    request(server, target, headers, body)[..3].parse().unwrap()
}

fn has_dead_node(server: &Server, flags: &str) -> bool {
    output_of(&mut server.ctl(&format!("{flags} nodes"))).contains("dead")
}

#[test]
fn there_is_none_unless_asked_for() {
    assert_eq!(Server::start("").ready.get("dashboard"), None);
}

#[test]
fn a_busy_port_is_named() {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let busy = taken.local_addr().unwrap();
    let mut command = locksim(&format!("serve --port 0 --dashboard {}", busy.port()));
    assert_refused(&mut command, &format!("cannot listen on {busy} for the dashboard"));
}

#[test]
fn it_answers_only_to_names_that_no_other_site_can_have() {
    let server = Server::start("--dashboard 0 --announce sim.test");
    for (host, expected) in [
        ("127.0.0.1:1", 200),
        ("[::1]:1", 200),
        ("LOCALHOST", 200),
        ("sim.test:8", 200),
        ("other.test:1", 403),
        ("localhost.other.test", 403),
        ("127.0.0.1.other.test", 403),
        ("", 403),
    ] {
        let host = format!("Host: {host}");
        assert_eq!(status(&server, "GET /", &[&host], ""), expected, "{host}");
        assert_eq!(status(&server, "POST /state", &[&host, JSON], "{}"), expected, "{host}");
    }
}

#[test]
fn only_its_own_page_can_act() {
    let server = Server::start("--dashboard 0");
    for origin in ["http://localhost:2", "https://localhost:1", "http://other.test", "null"] {
        let origin = format!("Origin: {origin}");
        assert_eq!(status(&server, "POST /act", &[OWN, JSON, &origin], KILL), 403, "{origin}");
    }
    assert_eq!(status(&server, "POST /act", &[OWN, "Content-Type: text/plain"], KILL), 415);
    assert_eq!(status(&server, "GET /act", &[OWN, JSON], KILL), 405);
    assert!(!has_dead_node(&server, ""));
    assert_eq!(status(&server, "POST /act", &[OWN, JSON, "Origin: http://localhost:1"], KILL), 200);
    assert!(has_dead_node(&server, ""));
}

#[test]
fn the_password_guards_reading_and_acting() {
    let server = Server::start("--dashboard 0 --password sesame");
    for (password, expected) in [("", 401), ("sesam", 401), ("sesame!", 401), ("sesame", 200)] {
        assert!(!has_dead_node(&server, "--password sesame"));
        let body = format!(r#"{{"action":"kill n1","password":"{password}"}}"#);
        for target in ["POST /state", "POST /act"] {
            assert_eq!(status(&server, target, &[OWN, JSON], &body), expected, "{password}");
        }
    }
}

#[test]
fn the_password_is_in_no_log_history_or_report() {
    let mut server = Server::start("--dashboard 0 --password sesame --masters 1 --replicas 1");
    let (mut client, replica) = (Client::connect(server.addrs()[0]), server.addrs()[1].port());
    let migrate = format!("MIGRATE 127.0.0.1 {replica} k 0 9 AUTH sesame");
    let lines = ["AUTH sesame", "HELLO 2 AUTH default sesame", "AUTH sesame x y", "SET k seen"];
    let lines = [&lines[..], &["ACL SETUSER u on >sesame", "CONFIG GET requirepass"]].concat();
    let lines = [&lines[..], &["CONFIG SET requirepass sesame", &migrate]].concat();
    output_of(&mut server.ctl("--password sesame on auth times always do heal"));
    for line in [&lines[..], &["MULTI"], &lines, &["EXEC", "MULTI", lines[0], "EXEC"]].concat() {
        client.query(line);
    }
    output_of(&mut server.ctl("--password sesame kill n2"));
    let ask = |query: &str| output_of(&mut server.ctl(&format!("--password sesame {query}")));
    let state = request(&server, "POST /state", &[OWN, JSON], r#"{"password":"sesame"}"#);
    for text in [ask("history"), ask("report"), state] {
        assert!(text.contains("SET k seen") && !text.contains("sesame"), "{text}");
    }
    let log: String = server.log().take_while(|line| !line.contains("n2 died")).collect();
    assert!(log.contains("KILL n2") && !format!("{log}{}", server.ready).contains("sesame"));
}
