//! An assignment: its settings and its files, built in or in a folder.

pub mod config;
mod parse;
pub mod values;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use self::config::{Config, Part};
use crate::files::extension;
use crate::text::{decode, nearest};

pub const BUILT_IN: [&str; 3] = ["dice", "rolling-dice", "tug-of-war"];
pub const SETTINGS_FILE: &str = "assignment.toml";
pub const SNAPSHOT_FILE: &str = "snapshot.txt";
const MAX_BYTES: u64 = 256 << 20;

static EMBEDDED: &[(&str, &str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Contents by path, with `/` between folders.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Assignment {
    pub config: Config,
    /// `None` for a built-in one.
    pub folder: Option<PathBuf>,
    /// All that grading may need: the settings, `data/`, and the programs beside them.
    pub files: Files,
}

impl Assignment {
    /// A built-in name always means the built-in assignment; `./dice` means the folder.
    pub fn load(name: &Path) -> Result<Self> {
        let (folder, files) = match BUILT_IN.iter().find(|&&built_in| name.as_os_str() == built_in) {
            Some(built_in) => (None, embedded(built_in)),
            None => {
                let folder = find_folder(name)?;
                let files = read_folder(&folder)?;
                (Some(folder), files)
            }
        };
        let settings = files.get(SETTINGS_FILE).context("cannot read assignment.toml")?;
        let config = parse::parse(&settings_path(name).display().to_string(), &decode(settings))?;
        Ok(Self { config, folder, files })
    }

    pub fn name(&self) -> &str {
        &self.config.name.0
    }

    pub fn title(&self) -> &str {
        self.config.title.as_deref().unwrap_or(self.name())
    }

    pub fn part(&self, id: &str) -> Result<&Part> {
        let found = self.config.parts.iter().find(|part| part.id().eq_ignore_ascii_case(id));
        found.with_context(|| {
            format!("{} has no part `{id}`; it has {}", self.name(), self.config.part_ids().join(", "))
        })
    }

    pub fn seconds(&self, part: &Part) -> values::Seconds {
        part.seconds.unwrap_or(self.config.limits.seconds)
    }
}

pub fn embedded(name: &str) -> Files {
    let files = EMBEDDED.iter().filter(|(owner, ..)| *owner == name);
    files.map(|&(_, path, bytes)| (path.to_owned(), bytes.to_vec())).collect()
}

/// `name` may be the folder or the file itself.
fn settings_path(name: &Path) -> PathBuf {
    if name.ends_with(SETTINGS_FILE) { name.to_owned() } else { name.join(SETTINGS_FILE) }
}

fn find_folder(name: &Path) -> Result<PathBuf> {
    let settings = settings_path(name);
    if settings.is_file() {
        return Ok(std::path::absolute(&settings)?.with_file_name(""));
    }
    ensure!(!name.is_dir(), "{} has no {SETTINGS_FILE}; `grader init` makes one", name.display());
    bail!(
        "`{}` is not a built-in assignment ({}) or a folder with {SETTINGS_FILE}; did you mean `{}`?",
        name.display(),
        BUILT_IN.join(", "),
        nearest(&name.to_string_lossy(), BUILT_IN).unwrap_or_default()
    )
}

/// Reads `data/`, `programs/` and the files at the top. Other folders may hold anything, such as a
/// class's submissions, and so may zips and spreadsheets.
fn read_folder(folder: &Path) -> Result<Files> {
    const NOT_NEEDED: [&str; 6] = ["zip", "csv", "tsv", "xls", "xlsx", "pdf"];
    let top = WalkDir::new(folder).max_depth(1);
    let below = ["data", "programs"].map(|name| folder.join(name)).into_iter().filter(|path| path.is_dir());
    let (mut files, mut bytes) = (Files::new(), 0);
    for entry in std::iter::once(top).chain(below.map(WalkDir::new)).flat_map(|walk| walk.follow_links(true))
    {
        let entry = entry.with_context(|| format!("cannot read {}", folder.display()))?;
        let path = entry.path().strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
        let not_needed = !path.contains('/') && NOT_NEEDED.contains(&extension(&path).as_str());
        let hidden = entry.file_name().to_string_lossy().starts_with('.');
        if entry.file_type().is_file() && !hidden && !not_needed && path != SNAPSHOT_FILE {
            bytes += entry.metadata()?.len();
            ensure!(bytes <= MAX_BYTES, "{} holds more than {} MiB", folder.display(), MAX_BYTES >> 20);
            files.insert(
                path,
                fs::read(entry.path()).with_context(|| format!("cannot read {}", entry.path().display()))?,
            );
        }
    }
    Ok(files)
}
