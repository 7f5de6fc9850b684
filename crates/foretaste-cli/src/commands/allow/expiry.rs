//! The value of `--expires`.

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp, civil::Date, tz::TimeZone};

/// The units of a length of time, with their hours.
const UNITS: [(char, i64); 3] = [('h', 1), ('d', 24), ('w', 7 * 24)];

/// The time that `text` names: a length of time from now, or the start of a local day.
pub(super) fn parse(text: &str) -> Result<Timestamp> {
    let now = Timestamp::from_second(Timestamp::now().as_second())?;
    let from_now = || {
        let (count, hours) = UNITS.iter().find_map(|&(unit, hours)| Some((text.strip_suffix(unit)?, hours)))?;
        now.checked_add(SignedDuration::from_hours(i64::from(count.parse::<u16>().ok()?) * hours)).ok()
    };
    let on_day = || Some(text.parse::<Date>().ok()?.to_zoned_datetime(TimeZone::system()).ok()?.timestamp());
    let time = from_now()
        .or_else(on_day)
        .context("write a length of time, such as 12h, 30d or 4w, or a date as YYYY-MM-DD")?;
    ensure!(time > now, "that time has passed");
    Ok(time)
}
