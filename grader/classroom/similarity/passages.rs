//! The longest stretches that two programs share, to show side by side.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::score::{RUN, hash_of};
use crate::languages::tokens::{self, Token};
use crate::model::{File, Passage};
use crate::support::text::{decode, one_line, printable, shorten};

const MAX_PASSAGES: usize = 3;
const MAX_LINES: usize = 30;
const MAX_PLACES: usize = 20;

struct Unit<'a> {
    file: &'a File,
    tokens: Vec<Token>,
}

fn units<'a>(files: &[&'a File]) -> Vec<Unit<'a>> {
    files
        .iter()
        .flat_map(|&file| tokens::by_function(file).into_iter().map(move |tokens| Unit { file, tokens }))
        .collect()
}

pub fn shared(a: &[&File], b: &[&File], starter: &[&File]) -> Vec<[Passage; 2]> {
    let [a, b, starter] = [a, b, starter].map(units);
    let given: FxHashSet<_> = starter.iter().flat_map(|unit| unit.tokens.windows(RUN).map(hash_of)).collect();
    let mut places = FxHashMap::<_, Vec<_>>::default();
    for other in &b {
        other
            .tokens
            .windows(RUN)
            .enumerate()
            .for_each(|(at, run)| places.entry(hash_of(run)).or_default().push((other, at)));
    }
    let mut stretches = Vec::new();
    for own in &a {
        let mut start = 0;
        while let Some(run) = own.tokens.get(start..start + RUN).map(hash_of) {
            let length = |&(other, at): &(&Unit<'_>, usize)| {
                own.tokens[start..]
                    .iter()
                    .zip(&other.tokens[at..])
                    .take_while(|(a, b)| a.hash == b.hash)
                    .count()
            };
            let best = places
                .get(&run)
                .filter(|_| !given.contains(&run))
                .and_then(|places| places.iter().take(MAX_PLACES).max_by_key(|place| length(place)));
            stretches.extend(best.map(|&(other, at)| (length(&(other, at)), [(own, start), (other, at)])));
            start += best.map_or(1, length).max(1);
        }
    }
    stretches.sort_by_key(|(length, _)| Reverse(*length));
    let passage = |unit: &Unit<'_>, tokens: &[Token]| {
        let (first, last) = (tokens[0].line, tokens[tokens.len() - 1].line);
        let text = decode(&unit.file.bytes);
        let lines: Vec<_> = text
            .lines()
            .skip(first - 1)
            .take(MAX_LINES.min(last + 1 - first))
            .map(|line| printable(&shorten(line, 160)))
            .collect();
        Passage { file: one_line(&unit.file.path), line: first, lines }
    };
    let longest = stretches.into_iter().take(MAX_PASSAGES).filter(|(length, _)| *length > 0);
    longest
        .map(|(length, sides)| sides.map(|(unit, at)| passage(unit, &unit.tokens[at..at + length])))
        .collect()
}
