//! A session's timeline as one page, which runs no script and loads nothing.

use foretaste::text::reveal;

use super::{event::Event, summary::Summary};

const STYLE: &str = include_str!("page.css");

/// The page for the session called `id`.
pub fn page(id: &str, events: &[Event]) -> String {
    let id = escape(&reveal(id));
    let counts = Summary::of(events);
    let day = events.first().map(|event| event.local_time("%-d %B %Y")).unwrap_or_default();
    let items: String = events.iter().map(item).collect();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>Foretaste: {id}</title>\n<style>\n{STYLE}</style>\n\
         <header><p>Foretaste trace, {day}</p><h1>{id}</h1><p class=\"counts\">{counts}</p></header>\n\
         <main><ol>\n{items}</ol></main>\n</html>\n"
    )
}

fn item(event: &Event) -> String {
    let verb = event.verb();
    let what = escape(&event.headline());
    let details = escape(&event.details().join(" · "));
    let mut quotes = String::new();
    let finding = event.finding().map(|(finding, _)| finding);
    if let Some(excerpt) = finding.and_then(|finding| finding.excerpt.as_ref()) {
        let [before, text, after] = excerpt.shown().map(|part| escape(&part));
        quotes += &format!("<pre>{before}<mark>{text}</mark>{after}</pre>");
    }
    if let Some(decoded) = finding.and_then(|finding| finding.decoded.as_ref()) {
        quotes += &format!("<p class=\"details\">which says</p><pre><mark>{}</mark></pre>", escape(&reveal(decoded)));
    }
    format!(
        "<li class=\"{verb}\"><time datetime=\"{:.0}\">{}</time><div><h2><b>{verb}</b> <bdi>{what}</bdi></h2>\
         <p class=\"details\">{details}</p>{quotes}</div></li>\n",
        event.time,
        event.local_time("%H:%M:%S"),
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
