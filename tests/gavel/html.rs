//! The page, in a real browser.

use crate::support::Project;

/// Opens `r.html`, runs `script` once the page is drawn, and returns what it returns, as JSON.
fn in_browser(project: &Project, width: u32, script: &str) -> serde_json::Value {
    at_address(project, "", width, script)
}

fn at_address(project: &Project, address: &str, width: u32, script: &str) -> serde_json::Value {
    let probe = format!(
        "<script type=module>const $ = (query) => [...document.querySelectorAll(query)];\n\
         const texts = (query) => $(query).map((node) => node.textContent);\n\
         const set = (id, value) => {{ $(id)[0].value = value; $(id)[0].dispatchEvent(new Event('input', {{ bubbles: true }})); }};\n\
         const after = (act) => new Promise((done) => {{ addEventListener('hashchange', done, {{ once: true }}); act(); }});\n\
         document.body.dataset.result = encodeURIComponent(JSON.stringify(await (async () => {{ {script} }})()));</script></body>"
    );
    project.file("probe.html", project.read("r.html").replace("</body>", &probe));
    let as_root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let offline = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run";
    let page = project.shell(&format!("chromium --headless --disable-gpu {as_root} {offline} --user-data-dir=../browser --window-size={width},800 --virtual-time-budget=20000 --dump-dom file://$PWD/probe.html'{address}' 2>/dev/null"));
    let encoded = page
        .stdout
        .split("data-result=\"")
        .nth(1)
        .expect("the scripts ran")
        .split('"')
        .next()
        .unwrap();
    let mut parts = encoded.split('%');
    let mut bytes = parts.next().unwrap().as_bytes().to_vec();
    parts.for_each(|part| {
        bytes.extend(
            [u8::from_str_radix(&part[..2], 16).unwrap()].into_iter().chain(part[2..].bytes()),
        )
    });
    serde_json::from_slice(&bytes).unwrap()
}

#[test]
fn it_filters_sorts_and_draws() {
    needs!("chromium");
    let project = crate::terminal::mixed();
    (100..300).for_each(|number| {
        _ = project.case(&format!("cases/spider/{number}"), crate::terminal::WEB, "3")
    });
    project.gavel("--html r.html");
    let seen = in_browser(
        &project,
        1200,
        "const names = () => texts('#results button[aria-expanded]');
        const seen = { outcome: texts('#outcome'), rows: names().length, grid: texts('.detail h3'), plots: $('canvas').length };
        $('#results + .more')[0].click();
        seen.more = names().length;
        set('#verdict', 'WA');
        $('#results td button')[0].click();
        Object.assign(seen, { wrong: names(), sides: texts('.sides mark'), way: $('svg')[0].ariaLabel });
        set('#verdict', '');
        set('#search', 'SPIDER/29');
        $('#results th button')[1].click();
        $('#results th button')[1].click();
        return { ...seen, sorted: names().slice(0, 2), requests: performance.getEntriesByType('resource').length };",
    );
    let expected = serde_json::json!({
        "outcome": ["INCOMPLETE"], "rows": 100, "more": 200, "plots": 1, "grid": ["expected", "got", "input", "The route RD, for the query “list”", "rerun"],
        "wrong": ["cases/spider/10"], "sides": ["1", "3"], "way": "The spider's way: 1-2-3",
        "sorted": ["cases/spider/299", "cases/spider/298"], "requests": 0,
    });
    assert_eq!(seen, expected);
}

#[test]
fn hostile_output_stays_text_and_fits_a_narrow_screen() {
    needs!("chromium");
    let project = crate::reports::hostile();
    project.gavel("-s =1+1\\;@x.sh -s ::warning::##[x].sh --html r.html");
    let script = "return [$('img, b').length, document.title, texts('.detail')[0].includes('/script><img'), document.documentElement.scrollWidth <= innerWidth]";
    assert_eq!(
        in_browser(&project, 400, script),
        serde_json::json!([0, "FAILED · gavel", true, true])
    );
}

/// `bob` fails two cases of three, `cy` one, and the third student's name is Persian.
fn class() -> Project {
    let project = Project::new();
    for number in 1..=3 {
        project.case(&format!("cases/{number}"), number.to_string(), number.to_string());
    }
    project.script("class/bob.sh", "echo 1").script("class/cy.sh", "sed 's/3/3  4/'");
    project.script("class/علی\u{200c}رضا.sh", "cat");
    project
}

#[test]
fn every_view_has_an_address_that_back_and_reload_keep() {
    needs!("chromium");
    let project = class();
    project.gavel("--solutions class --html r.html");
    let seen = in_browser(
        &project,
        1200,
        "const opened = () => texts('[aria-expanded=true]').join() + ' ' + texts('.detail p bdi').join();
         const seen = { first: opened(), cases: texts('#cases td:first-child'), headings: texts('.headings span') };
         $('#results th button')[1].click(); $('#solutions th button')[0].click(); $('#solutions th button')[0].click();
         await after(() => $('#solutions .strip .WA')[0].click());
         Object.assign(seen, { mark: opened(), address: location.hash, points: texts('#results td.number')[0] });
         await after(() => history.back());
         Object.assign(seen, { back: opened(), sorted: texts('#solutions td:first-child')[0] });
         set('#search', 'BOB');
         seen.search = texts('#solutions td:first-child');
         set('#search', ''); set('#verdict', 'any failure');
         return { ...seen, failures: texts('#matches')[0], filter: location.hash.includes('any+failure') };",
    );
    let address = "#solutions=-Solution&solution=cy.sh&case=cases%2F3&open=cases%2F3&of=cy.sh";
    let expected = serde_json::json!({
        "first": "cases/2 bob.sh", "cases": ["cases/3", "cases/2", "cases/1"], "headings": ["1", "2", "3"],
        "mark": "cases/3 cy.sh", "address": address, "points": "0/1", "back": "cases/2 bob.sh",
        "sorted": "علی\u{200c}رضا.sh", "search": ["bob.sh"], "failures": "3 of 9", "filter": true,
    });
    assert_eq!(seen, expected);
    let script =
        "return [texts('#matches')[0], $('.detail .sides').length, $('#solution')[0].value]";
    assert_eq!(
        at_address(&project, address, 1200, script),
        serde_json::json!(["1 of 9", 1, "cy.sh"])
    );
}

#[test]
fn on_a_phone_rows_name_their_solution_and_marks_can_be_reached() {
    needs!("chromium");
    let project = class();
    project.gavel("--solutions class --html r.html");
    let script = "const marks = $('#solutions .strip a'); marks[0].focus();
        marks[0].dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight', bubbles: true }));
        const { width, height } = marks[1].getBoundingClientRect();
        return [$('#results td')[1].innerText.includes('bob.sh'), Math.min(width, height) >= 22,
                document.activeElement.title, document.documentElement.scrollWidth <= innerWidth]";
    assert_eq!(
        in_browser(&project, 400, script),
        serde_json::json!([true, true, "WA cases/2, bob.sh", true])
    );
}

#[test]
fn a_package_opens_on_its_first_misfiled_submission() {
    needs!("chromium", "gcc");
    let project =
        crate::packages::kattis("", &["secret/1"], &[("accepted", "A"), ("wrong_answer", "W")]);
    project
        .shell("cp p/submissions/wrong_answer/W.c p/submissions/accepted; gavel p --html r.html");
    let script = "const first = [$('#solution')[0].value, $('.detail').length];
        set('#verdict', 'not as filed'); return [...first, texts('#solutions td:first-child a')]";
    let misfiled = "p/submissions/accepted/W.c";
    assert_eq!(in_browser(&project, 1200, script), serde_json::json!([misfiled, 1, [misfiled]]));
}

#[test]
fn what_was_dropped_or_waited_is_shown_as_such() {
    needs!("chromium");
    let project = Project::new();
    let input = "1 2 3\n".repeat(60);
    (100..205).for_each(|number| _ = project.case(&format!("cases/{number}"), &input, "x"));
    project.case("cases/sleeps", "", "x").script("a.sh", "read line || sleep 9");
    project.gavel("a.sh -t 0.1 --html r.html");
    let script = "const seen = [$('.detail .code')[2].children.length, texts('#results + .more')[0], texts('.point a')[0],
                                texts('figcaption')[0].endsWith('of wall time')];
        const { left, bottom } = $('canvas')[0].getBoundingClientRect();
        $('canvas')[0].dispatchEvent(new PointerEvent('pointermove', { clientX: left - 9999, clientY: bottom }));
        seen.push(texts('.point a')[0]);
        await after(() => { location.hash = 'open=cases/204&of=a.sh'; });
        return [...seen, texts('.detail .faint')[0].includes('left out'), texts('.detail .code')[0]]";
    let expected = serde_json::json!([
        60,
        "Show 6 of 6 more",
        "cases/sleeps, a.sh",
        true,
        "cases/100, a.sh",
        true,
        "gavel a.sh cases/204.in -t 0.1"
    ]);
    assert_eq!(in_browser(&project, 1200, script), expected);
}
