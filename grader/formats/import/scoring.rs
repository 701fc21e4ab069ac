//! A Kattis package's tree of cases, as groups with points.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};

use super::kattis::{list_other_keys, number, take_yaml, words};
use super::{Draft, id, unique, value};
use crate::model::{CaseKeys, Word};
use crate::support::paths::folder_of;
use crate::support::text::one_line;

const KNOWN: [&str; 11] = [
    "on_reject",
    "accept_score",
    "range",
    "grader_flags",
    "output_validator_flags",
    "output_validator_args",
    "max_score",
    "score_aggregation",
    "scoring",
    "input_validator_flags",
    "input_validator_args",
];

/// What a folder's cases are judged by, its parents' settings included.
#[derive(Clone, Default)]
struct Judging {
    flags: Vec<String>,
    /// The folder whose cases earn their points together.
    group: String,
    /// For that group, or else for each case in it.
    most: Option<f64>,
    each: Option<f64>,
    is_all_or_nothing: bool,
}

struct Tree<'a> {
    draft: &'a mut Draft,
    is_scored: bool,
    is_legacy: bool,
    first_flags: Vec<String>,
    known: HashMap<String, Judging>,
}

impl Tree<'_> {
    fn judging(&mut self, folder: &str) -> Result<Judging> {
        if let Some(known) = self.known.get(folder) {
            return Ok(known.clone());
        }
        let mut own = if folder == "data" {
            Judging { flags: self.first_flags.clone(), ..Judging::default() }
        } else {
            self.judging(folder_of(folder))?
        };
        let path = ["test_group.yaml", "testdata.yaml"]
            .map(|name| format!("{folder}/{name}"))
            .into_iter()
            .find(|path| self.draft.source.contains_key(path));
        let keys = take_yaml(self.draft, path.as_deref().unwrap_or_default())?;
        list_other_keys(self.draft, path.as_deref().unwrap_or_default(), &keys, &KNOWN);
        if let Some(flags) = ["output_validator_args", "output_validator_flags"]
            .into_iter()
            .find(|key| !keys[*key].is_badvalue())
        {
            own.flags = [self.first_flags.clone(), words(&keys[flags])].concat();
        }
        let depth = folder.matches('/').count();
        if depth <= 1 || self.is_scored && (path.is_some() || self.is_legacy) {
            own.group = folder.to_owned();
            own.most = number(&keys["max_score"]);
            own.each = number(&keys["accept_score"]).or(number(&keys["scoring"]["score"])).or(own.each);
            let how = ["grader_flags", "score_aggregation"]
                .map(|key| &keys[key])
                .into_iter()
                .chain([&keys["scoring"]["aggregation"]])
                .flat_map(words)
                .collect::<Vec<_>>();
            let has = |word: &str| how.iter().any(|own| own == word);
            let is_usual =
                if self.is_legacy || own.each.is_some() { own.is_all_or_nothing } else { depth > 1 };
            own.is_all_or_nothing = has("min") || has("pass-fail") || how.is_empty() && is_usual;
            if has("avg") {
                own.most = Some(own.each.unwrap_or(1.0));
            }
            self.draft.remarks.extend(
                (self.is_scored && has("max"))
                    .then(|| format!("The `max` of {}: its cases are added up.", one_line(folder))),
            );
        }
        self.known.insert(folder.to_owned(), own.clone());
        Ok(own)
    }
}

pub fn groups(
    draft: &mut Draft,
    is_scored: bool,
    is_legacy: bool,
    is_interactive: bool,
    first_flags: Vec<String>,
) -> Result<()> {
    let inputs = [draft.below("data/sample/"), draft.below("data/secret/")].concat();
    let mut tree = Tree { draft, is_scored, is_legacy, first_flags, known: HashMap::new() };
    let mut groups: Vec<(Judging, Vec<_>)> = Vec::new();
    for case in
        inputs.iter().filter(|path| !path.contains(".files/")).filter_map(|path| path.strip_suffix(".in"))
    {
        if !is_interactive && !tree.draft.source.contains_key(&format!("{case}.ans")) {
            tree.draft.leave(&format!("{case}.in"), "it has no answer");
            continue;
        }
        let (mut judging, path) = (tree.judging(folder_of(case))?, format!("{case}.yaml"));
        let keys = take_yaml(tree.draft, &path)?;
        list_other_keys(tree.draft, &path, &keys, &["args", "output_validator_args"]);
        if !keys["output_validator_args"].is_badvalue() {
            judging.flags = words(&keys["output_validator_args"]);
        }
        let arguments = keys["args"]
            .as_vec()
            .into_iter()
            .flatten()
            .map(|word| Word(word.as_str().map_or_else(|| words(word).concat(), str::to_owned)))
            .collect::<Vec<_>>();
        match groups
            .iter_mut()
            .find(|(known, _)| (&known.group, &known.flags) == (&judging.group, &judging.flags))
        {
            Some((_, cases)) => cases.push((case, arguments)),
            None => groups.push((judging, vec![(case, arguments)])),
        }
    }
    let is_sample = |judging: &Judging| judging.group.starts_with("data/sample");
    let cases_in = |is_in: &dyn Fn(&Judging) -> bool| {
        groups.iter().filter(|(own, _)| is_in(own)).map(|(_, cases)| cases.len()).sum::<usize>() as f64
    };
    let secret = cases_in(&|own| !is_sample(own));
    ensure!(secret > 0.0, "it has no cases in data/secret");
    let mut taken = HashSet::new();
    for (judging, cases) in &groups {
        let (whole, is_whole) =
            (cases_in(&|own| own.group == judging.group), judging.is_all_or_nothing || !is_scored);
        let points = match (judging.most, judging.each.or(is_legacy.then_some(1.0))) {
            _ if is_sample(judging) => 0.0,
            (Some(most), _) if is_scored => most,
            (_, Some(each)) if is_scored => each * if is_whole { 1.0 } else { whole },
            _ => 100.0 * whole / secret,
        };
        if is_whole && cases.len() as f64 != whole && points > 0.0 {
            draft.remarks.push(format!(
                "{} as one group: its cases have different validator flags, so each set earns its share.",
                one_line(&judging.group)
            ));
            draft.remarks.dedup();
        }
        let (group, mut names) = (
            unique(id(judging.group.trim_start_matches("data/").trim_start_matches("secret/")), &mut taken),
            HashSet::new(),
        );
        draft.settings += &format!(
            "\n[[part.group]]\nid = {}\npoints = {}\n",
            value(&*group),
            points * cases.len() as f64 / whole
        );
        draft.settings += if is_sample(judging) { "samples = true\n" } else { "hidden = true\n" };
        draft.settings += if is_whole || points == 0.0 { "" } else { "marks = \"case\"\n" };
        if !judging.flags.is_empty() {
            draft.settings += &format!("validator_flags = {}\n", value(judging.flags.clone()));
        }
        for (case, arguments) in cases {
            let start = format!(
                "data/main/{group}/{}",
                unique(id(&case.replacen(&judging.group, "", 1)), &mut names)
            );
            for end in [".in", ".ans"] {
                draft.carry(&format!("{case}{end}"), &format!("{start}{end}"));
            }
            draft.carry_folder(&format!("{case}.files/"), &format!("{start}.files/"));
            if !arguments.is_empty() {
                draft.files.insert(
                    format!("{start}.toml"),
                    CaseKeys { args: arguments.clone(), ..CaseKeys::default() }.text().into(),
                );
            }
        }
    }
    Ok(())
}
