//! The page, in a real browser.

use crate::support::Project;

/// Opens `r.html`, runs `script` once the page is drawn, and returns what it returns, as JSON.
fn in_browser(project: &Project, width: u32, script: &str) -> serde_json::Value {
    let probe = format!(
        "<script type=module>const $ = (query) => [...document.querySelectorAll(query)];\n\
         const texts = (query) => $(query).map((node) => node.textContent);\n\
         const set = (id, value) => {{ $(id)[0].value = value; $(id)[0].dispatchEvent(new Event('input', {{ bubbles: true }})); }};\n\
         document.body.dataset.result = encodeURIComponent(JSON.stringify((() => {{ {script} }})()));</script></body>"
    );
    project.file("probe.html", project.read("r.html").replace("</body>", &probe));
    let as_root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let offline = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run";
    let page = project.shell(&format!("chromium --headless --disable-gpu {as_root} {offline} --user-data-dir=../browser --window-size={width},800 --dump-dom probe.html 2>/dev/null"));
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
        $('#more')[0].click();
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
        "outcome": ["INCOMPLETE"], "rows": 100, "more": 200, "plots": 1, "grid": ["expected", "got", "input", "The route RD", "rerun"],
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
