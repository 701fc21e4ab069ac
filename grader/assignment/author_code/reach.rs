//! Which of the author's files a shell command reaches, judged by its text and by that of the scripts that it runs.

use std::collections::BTreeSet;

use super::makefile::{MakeCall, Makefile};
use super::needs::{has_any, paths_in};
use super::npm;
use crate::languages::KnownLanguages;
use crate::model::{File, Files};
use crate::support::paths::{below, extension, folder_of, followed, joined};
use crate::support::text::decode;

/// The paths that a command reaches, by how directly it does.
#[derive(Default)]
pub struct Reach {
    /// The command names these itself, by their paths or as modules or classes.
    pub named: BTreeSet<String>,
    /// These are named by a shell script that it runs, or by the rules of its goals in a makefile.
    pub used: BTreeSet<String>,
    /// These match a pattern such as `*.java`, in the command or in what it runs.
    pub matched: BTreeSet<String>,
    /// These are folders that it names, or that what it runs names.
    folders: BTreeSet<String>,
    /// A test tool is given no file or folder, as in a bare `pytest`, and so looks for tests everywhere.
    searches: bool,
    /// These words may be paths into subfolders, but lead to none of the files.
    pub absent: BTreeSet<String>,
}

impl Reach {
    /// What the `lines` reach among `files`.
    pub fn of<'l>(
        known: &KnownLanguages,
        files: &Files,
        lines: impl IntoIterator<Item = &'l String>,
    ) -> Self {
        let mut reader = Reader {
            known,
            files,
            reach: Self::default(),
            scripts_read: BTreeSet::new(),
            finds: 0,
        };
        for line in lines {
            reader.read(line, "", Naming::Direct);
        }
        reader.reach
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.named.iter().chain(&self.used).chain(&self.matched)
    }

    /// Whether `path` is named, directly or not. A pattern takes in files that nobody had in mind.
    pub fn spells_out(&self, path: &str) -> bool {
        self.named.contains(path) || self.used.contains(path)
    }

    /// Whether `path` is spelled out, or is a test that a pattern matches.
    pub fn is_meant(&self, path: &str) -> bool {
        self.spells_out(path) || (self.matched.contains(path) && is_named_as_test(path))
    }

    /// Whether the command may find `file` for itself, by looking through a folder.
    pub fn may_find(&self, known: &KnownLanguages, file: &File) -> bool {
        let is_in_a_folder = self.folders_around(&file.path).next().is_some();
        is_in_a_folder || (self.searches && known.holds_tests(file))
    }

    /// Whether the command means `file`, or may find it.
    pub fn may_use(&self, known: &KnownLanguages, file: &File) -> bool {
        self.is_meant(&file.path) || self.may_find(known, file)
    }

    /// The folders that the command names, and that hold `path`.
    pub fn folders_around(&self, path: &str) -> impl Iterator<Item = &str> {
        let folders = self.folders.iter().map(String::as_str);
        folders.filter(move |folder| below(folder, path).is_some())
    }

    /// Whether these hidden commands mean `path`, and the `open` commands do not.
    pub fn keeps_from(&self, open: &Self, path: &str) -> bool {
        if self.spells_out(path) {
            // An open `javac *.java` gives nobody the right to a test that a hidden command names.
            !open.spells_out(path)
        } else {
            self.is_meant(path) && !open.is_meant(path)
        }
    }
}

pub fn is_named_as_test(path: &str) -> bool {
    has_any(path, &["test", "hidden", "secret"])
}

fn is_test_tool(word: &str) -> bool {
    let tools = [
        "pytest", "py.test", "unittest", "nose2", "--test", "jest", "mocha", "mvn",
    ];
    tools.contains(&word)
}

pub fn is_shell_script(path: &str, bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let first_line = lines.next().unwrap_or_default();
    let names_a_shell = first_line.starts_with(b"#!") && decode(first_line).contains("sh");
    names_a_shell || ["sh", "bash"].contains(&extension(path).as_str())
}

#[derive(Clone, Copy)]
enum Naming {
    Direct,
    Indirect,
}

struct Reader<'a> {
    known: &'a KnownLanguages,
    files: &'a Files,
    reach: Reach,
    /// Each script with the folder that it was run in. Scripts may run each other.
    scripts_read: BTreeSet<[String; 2]>,
    /// How many words have led to a file or a folder so far.
    finds: usize,
}

impl Reader<'_> {
    /// Reads the shell code in `text`, which starts in the folder `start`.
    fn read(&mut self, text: &str, start: &str, naming: Naming) {
        let mut folder = start.to_owned();
        let code_lines = text.lines().filter(|line| !line.trim().starts_with('#'));
        for command in code_lines.flat_map(|line| line.split([';', '&', '|', '(', ')'])) {
            let words = paths_in(command);
            if let [first, destination, ..] = &words[..]
                && first == "cd"
            {
                folder = followed(&joined(&folder, destination)).unwrap_or(folder);
                continue;
            }
            self.read_command(command, &words, &folder, naming);
        }
    }

    fn read_command(&mut self, command: &str, words: &[String], folder: &str, naming: Naming) {
        let finds_before = self.finds;
        let mut takes_modules = false;
        let calls = MakeCall::all_in(command);
        let script = npm::script_called(words);
        for word in words {
            let is_goal =
                script == Some(word) || calls.iter().any(|call| call.goals.contains(word));
            if is_goal {
                self.add_goal(word, folder, naming);
            } else {
                self.add_word(word, folder, naming);
            }
            if takes_modules {
                self.add_module(word, folder, naming);
            }
            takes_modules |= self.known.all().any(|language| language.lends_tool(word));
        }
        for call in &calls {
            self.read_makefile(call, folder);
        }
        if let Some(name) = script {
            self.read_npm_script(name, folder);
        }
        if self.finds == finds_before && words.iter().any(|word| is_test_tool(word)) {
            self.reach.searches = true;
        }
    }

    fn read_npm_script(&mut self, name: &str, folder: &str) {
        let path = joined(folder, npm::PACKAGE_FILE);
        let Some(package) = self.files.get(&path) else {
            return;
        };
        let code = npm::code_of(package, name);
        if self.scripts_read.insert([path.clone(), name.into()]) {
            self.read(&code, folder, Naming::Indirect);
        }
        self.add(path, Naming::Indirect);
    }

    /// A goal such as `test` often has the name of a folder, and has nothing to do with that.
    fn add_goal(&mut self, goal: &str, folder: &str, naming: Naming) {
        if goal.contains('/') || !self.is_folder(&joined(folder, goal)) {
            self.add_word(goal, folder, naming);
        }
    }

    fn is_folder(&self, path: &str) -> bool {
        let mut paths = self.files.keys();
        !path.is_empty() && paths.any(|inner| below(path, inner).is_some())
    }

    fn add_word(&mut self, word: &str, folder: &str, naming: Naming) {
        // pytest takes one test of a file as `FILE::TEST`.
        let word = word.split("::").next().unwrap_or(word);
        let Some(path) = followed(&joined(folder, word)) else {
            return;
        };
        if self.files.contains_key(&path) {
            self.read_if_script(&path, folder);
            self.add(path, naming);
            return;
        }
        if self.is_folder(&path) {
            self.reach.folders.insert(path.clone());
            self.finds += 1;
        }
        if path.contains('/') {
            self.reach.absent.insert(path.clone());
        }
        if word.contains(['*', '?'])
            && let Ok(pattern) = glob::Pattern::new(&path)
        {
            let within_one_folder = glob::MatchOptions {
                require_literal_separator: true,
                ..glob::MatchOptions::new()
            };
            let paths = self.files.keys();
            let matched = paths.filter(|path| pattern.matches_with(path, within_one_folder));
            self.reach.matched.extend(matched.cloned());
            self.finds += 1;
        }
    }

    /// Adds the source that `word` names as a module or a class. The name of one test in it may follow.
    fn add_module(&mut self, word: &str, folder: &str, naming: Naming) {
        let is_a_file =
            self.known.is_source(word) || self.files.contains_key(&joined(folder, word));
        if is_a_file || word.contains('/') {
            return;
        }
        let place = joined(folder, &word.replace('.', "/"));
        for path in self.files.keys() {
            let module = path.rsplit_once('.').map_or("", |(module, _)| module);
            let rest = place.strip_prefix(module);
            let is_named = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
            if is_named && self.known.of_path(path).is_some() {
                self.add(path.clone(), naming);
            }
        }
    }

    fn add(&mut self, path: String, naming: Naming) {
        self.finds += 1;
        match naming {
            Naming::Direct => self.reach.named.insert(path),
            Naming::Indirect => self.reach.used.insert(path),
        };
    }

    fn read_if_script(&mut self, path: &str, folder: &str) {
        let bytes = &self.files[path];
        if !is_shell_script(path, bytes) {
            return;
        }
        // A script often moves to its own folder, by a command that only the shell can work out.
        for start in [folder, folder_of(path)] {
            if self.scripts_read.insert([path.into(), start.into()]) {
                self.read(&decode(bytes), start, Naming::Indirect);
            }
        }
    }

    /// Adds what the goals of `call` need.
    fn read_makefile(&mut self, call: &MakeCall, start: &str) {
        let Some(folder) = followed(&joined(start, &call.folder)) else {
            return;
        };
        let mut candidates = call
            .makefile_names()
            .into_iter()
            .map(|name| joined(&folder, name));
        let Some(path) = candidates.find(|path| self.files.contains_key(path)) else {
            return;
        };
        if !self
            .scripts_read
            .insert([path.clone(), call.goals.join(" ")])
        {
            return;
        }
        let makefile = File {
            path: path.clone(),
            bytes: self.files[&path].clone(),
        };
        let wanted = Makefile::read(&makefile).wanted_for(&call.goals);
        self.add(path, Naming::Indirect);
        for target in &wanted.targets {
            self.add_goal(target, &folder, Naming::Indirect);
        }
        for word in &wanted.words {
            self.add_word(word, &folder, Naming::Indirect);
        }
        for source in self.files.keys() {
            let is_built = below(&folder, source).is_some_and(|rest| wanted.has_product_of(rest));
            if is_built && self.known.is_source(source) {
                self.add(source.clone(), Naming::Indirect);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXTS: [(&str, &str); 9] = [
        ("FinalTest.java", ""),
        ("Helper.java", ""),
        ("drive.py", ""),
        ("tests/Makefile", "open: a.o\nfinal: z.c\n\tcat z.in\n"),
        ("tests/a.c", ""),
        (
            "tests/run.sh",
            "# Not z.c.\npython3 ../drive.py < z.in\nsh run.sh",
        ),
        ("tests/test_more.py", ""),
        ("tests/z.c", ""),
        ("tests/z.in", ""),
    ];

    fn meant_by(line: &str) -> String {
        let files = Files::from(TEXTS.map(|(path, text)| (path.into(), text.into())));
        let reach = Reach::of(&KnownLanguages::default(), &files, [&line.to_owned()]);
        let paths = TEXTS.iter().map(|(path, _)| *path);
        Vec::from_iter(paths.filter(|path| reach.is_meant(path))).join(" ")
    }

    #[test]
    fn a_file_is_found_however_a_command_spells_it() {
        for (line, meant) in [
            ("java -ea FinalTest", "FinalTest.java"),
            ("javac *.java", "FinalTest.java"),
            ("make Helper && ./drive", ""),
            (
                "python3 -m unittest tests.test_more.T",
                "tests/test_more.py",
            ),
            ("pytest tests/test_more.py::T", "tests/test_more.py"),
            ("cd tests; pytest test_m*", "tests/test_more.py"),
            ("sh tests/run.sh", "drive.py tests/run.sh tests/z.in"),
            ("make -C tests", "tests/Makefile tests/a.c"),
            (
                "cd tests && make final",
                "tests/Makefile tests/z.c tests/z.in",
            ),
        ] {
            assert_eq!(meant_by(line), meant, "{line}");
        }
    }
}
