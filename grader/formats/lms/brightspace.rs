//! Brightspace: `<user id>-<assignment id> - <name> - <time>`, as a folder or before ` - <file>`.

use std::sync::LazyLock;

use regex::Regex;

use super::{Claim, Item};
use crate::model::Attention;
use crate::support::text::{pattern, quote};

pub static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)^([0-9]+)-[0-9]+ - (.+?) ?- ([^-]*?[0-9]{4}.*?)(?: - (.+))?$"));

pub fn claims(items: &[Item<'_>], attention: &mut Vec<Attention>) -> Vec<Vec<Claim>> {
    let names: Vec<_> = items.iter().map(|item| NAME.captures(item.name)).collect();
    let mut claim = |found: &regex::Captures<'_>| {
        let attempt = sortable(&found[3]).unwrap_or_else(|| {
            if names.iter().flatten().any(|other| other[1] == found[1] && other[3] != found[3]) {
                attention.push(Attention::about(
                    &found[1],
                    format!(
                        "The date {} cannot be read, so check that the attempt graded is the latest.",
                        quote(&found[3])
                    ),
                ));
            }
            found[3].to_owned()
        });
        let file = Some(found.get(4).map_or("", |file| file.as_str()).to_owned());
        // Some sites put the username before the name.
        let aliases = found[2]
            .split_once(' ')
            .filter(|(first, rest)| !first.starts_with(char::is_uppercase) && rest.contains(' '));
        let (aliases, name) =
            aliases.map_or((Vec::new(), &found[2]), |(username, name)| (vec![username.to_owned()], name));
        Claim { id: found[1].to_owned(), name: name.to_owned(), aliases, attempt, file, ..Claim::default() }
    };
    names.iter().map(|name| name.iter().map(&mut claim).collect()).collect()
}

/// `Oct 5, 2025 122 PM` as `2025-10-05 13:22`.
fn sortable(time: &str) -> Option<String> {
    static CLOCK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i) ([0-9]{1,2})[_.:]?([0-9]{2})\s?([ap]m)?$"));
    let time = CLOCK.replace(time, " $1:$2 $3").replace([',', '.'], "").replace("Sept ", "Sep ");
    let days = ["%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y"];
    let mut spellings = days.iter().flat_map(|day| [format!("{day} %I:%M %p"), format!("{day} %H:%M")]);
    let time = spellings.find_map(|spelling| jiff::civil::DateTime::strptime(spelling, time.trim()).ok())?;
    Some(time.strftime("%F %R").to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_without_a_colon_are_read() {
        let times =
            ["Oct 5, 2025 122 PM", "Oct 12, 2025 1205 AM", "5 September, 2025 1159 PM", "Okt 5, 2025 122 PM"]
                .map(sortable);
        assert_eq!(
            times.each_ref().map(Option::as_deref),
            [Some("2025-10-05 13:22"), Some("2025-10-12 00:05"), Some("2025-09-05 23:59"), None]
        );
    }
}
