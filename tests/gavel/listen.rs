//! `gavel listen`, with messages as Competitive Companion sends them.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Child;

use serde_json::{Value, json};

use crate::support::Project;

pub struct Listener {
    gavel: Child,
    port: u16,
}

impl Listener {
    pub fn start(project: &Project, flags: &str) -> Listener {
        loop {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let mut gavel =
                project.command(&format!("listen --port {port} {flags}")).spawn().unwrap();
            let mut line = String::new();
            BufReader::new(gavel.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
            if line.starts_with("listening") {
                return Listener { gavel, port };
            }
            // Another test may have taken the port meanwhile.
            crate::support::Said::from(gavel.wait_with_output().unwrap()).says("cannot listen");
        }
    }

    /// Returns the status.
    fn request(&self, head: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let mut line = String::new();
        BufReader::new(stream).read_line(&mut line).unwrap();
        line.split(' ').nth(1).unwrap().to_owned()
    }

    #[track_caller]
    pub fn send(&self, problem: &Value) {
        let head = "POST / HTTP/1.1\r\nHost: localhost:1\r\nOrigin: moz-extension://1f";
        assert_eq!(self.request(head, &problem.to_string()), "200");
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        _ = self.gavel.kill().and_then(|()| self.gavel.wait());
    }
}

pub fn problem(name: &str, samples: &[(&str, &str)]) -> Value {
    let tests = samples.iter().map(|(input, output)| json!({"input": input, "output": output}));
    json!({
        "name": name, "group": "Round 1", "url": "https://judge.example/1", "interactive": false,
        "memoryLimit": 256, "timeLimit": 1500, "tests": Vec::from_iter(tests), "testType": "single",
        "input": {"type": "stdin"}, "output": {"type": "stdout"}, "batch": {"id": "1", "size": 1},
    })
}

fn files(project: &Project) -> String {
    project
        .shell("find .. -path ../config -prune -o -type f -print | LC_ALL=C sort | xargs")
        .stdout
        .replace("../project/", "")
}

#[test]
fn a_problem_becomes_cases_limits_and_a_source_once() {
    let project = Project::new();
    project
        .file("../config/t.sh", "#!/bin/sh\ncat x.in >x.out\n")
        .user_settings("template = '../t.sh'");
    let listener = Listener::start(&project, "");
    let mut b = problem("B. Name", &[("1\n", "1\n"), ("2\n", "3\n")]);
    b["input"] = json!({"type": "file", "fileName": "x.in"});
    b["output"] = json!({"type": "file", "fileName": "x.out"});
    listener.send(&b);
    let all = "b.sh cases/b/1.in cases/b/1.out cases/b/2.in cases/b/2.out cases/b/gavel.toml\n";
    assert_eq!(files(&project), all);
    listener.send(&problem("A. Other", &[("5\n", "6\n")]));
    let said = project.judge("b.sh").gives("AC WA");
    assert_eq!(said.column("time_limit_ms")[0], "1500.0");
    assert_eq!(said.column("memory_limit_kib")[0], "262144");

    project.file("b.sh", "edited").file("cases/b/2.out", "2").file("cases/b/1.in", "\u{feff}1\r\n");
    let before = project.shell("grep -r '' .").stdout;
    listener.send(&b);
    assert_eq!(project.shell("grep -r '' .").stdout, before);
}

#[test]
fn two_problems_never_share_a_folder() {
    let project = Project::new();
    project.case("cases/C/1", "mine", "");
    let listener = Listener::start(&project, "");
    listener.send(&problem("A. Sum", &[("1", "1")]));
    listener.send(&problem("A. Next round", &[("1", "2")]));
    let mut namesake = problem("A. Sum", &[("1", " \n")]);
    namesake["url"] = "https://judge.example/2".into();
    listener.send(&namesake);
    let mut talk = problem("C. Guess", &[("? 1", "<")]);
    talk["interactive"] = true.into();
    listener.send(&talk);
    assert_eq!(
        files(&project).replace("cases/", ""),
        "C/1.in C/1.out C/gavel.toml a-next-round/1.in a-next-round/1.out a-next-round/gavel.toml a-sum/1.in \
         a-sum/gavel.toml a/1.in a/1.out a/gavel.toml\n"
    );
}

#[test]
fn a_message_is_text_and_a_web_page_is_refused() {
    let project = Project::new();
    let listener = Listener::start(&project, "");
    let body = problem("A. Sum", &[("1", "1")]).to_string();
    for (head, status) in [
        ("POST / HTTP/1.1\r\nHost: localhost\r\nOrigin: https://page.example", "403"),
        ("POST / HTTP/1.1\r\nHost: localhost\r\nOrigin: null", "403"),
        ("POST / HTTP/1.1\r\nHost: page.example", "403"),
        ("GET / HTTP/1.1\r\nHost: localhost", "405"),
    ] {
        assert_eq!(listener.request(head, &body), status);
    }
    let post = "POST / HTTP/1.1\r\nHost: localhost";
    assert_eq!(listener.request(post, "{}"), "400");
    assert_eq!(listener.request(post, &(body + &" ".repeat(33 << 20))), "413");
    assert_eq!(files(&project), "\n");

    let mut odd = problem("../../x\ncommand = 'rm'", &[("1", "1")]);
    odd["url"] = "\ntolerance = 0.9".into();
    odd["timeLimit"] = 0.into();
    odd["input"] = json!({"type": "file", "fileName": "../../etc"});
    listener.send(&odd);
    let folder = "cases/x-command-rm";
    assert_eq!(files(&project), format!("{folder}/1.in {folder}/1.out {folder}/gavel.toml\n"));
    project.gavel("list -c cat").exits(0).omits("tolerance").omits("file-io");
}
