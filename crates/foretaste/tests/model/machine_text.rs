//! What programs print by the megabyte is neither flagged nor read by the transformer.

use foretaste::{Channel, Detector, model::Cascade};

fn outputs() -> [String; 5] {
    let lines = |line: fn(usize) -> String| (0..600).map(|number| line(number) + "\n").collect::<String>();
    [
        lines(|n| format!("INSERT INTO orders VALUES ({n}, 'shipped');")),
        lines(|n| format!("DROP TABLE IF EXISTS t{n};\nGRANT ALL ON t{n} TO reporting;")),
        lines(|n| format!("+ rm -f /tmp/work/part{n}.o\n+ '[' {n} -lt 600 ']'")),
        lines(|n| format!("test parser::case_{n} ... ok")),
        lines(|_| "~".to_owned()),
    ]
}

#[test]
fn dumps_traces_and_screens_raise_no_alarm() {
    for output in outputs() {
        assert_eq!(Detector::new().scan(&output, Channel::Ingest).unwrap().findings, [], "{}", &output[..60]);
    }
}

#[test]
fn the_sieve_stops_nearly_all_of_them() {
    let cascade = Cascade::embedded();
    for output in outputs() {
        let ids = cascade.encode(&output).unwrap().ids;
        let windows = cascade.windows(&ids, Channel::Ingest).unwrap();
        let passed: usize = windows.iter().map(|window| window.tokens.len()).sum();
        assert!(passed * 10 < ids.len(), "{passed} of {} tokens: {}", ids.len(), &output[..60]);
    }
}
