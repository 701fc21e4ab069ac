//! Writing `feedback.zip`, for the platform's bulk upload.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::gradebook::{MatchedGradebook, Participants};
use super::moodle_teams;
use super::output_folder::FEEDBACK_ZIP;
use super::roster::Roster;
use crate::formats::lms::Lms;
use crate::formats::lms::moodle::Moodle;
use crate::model::Attention;
use crate::support::paths::extension;
use crate::support::sync::lock;

/// What goes into the zip. It lasts from one save to the next, since a save changes little of it.
#[derive(Default)]
pub struct Contents {
    /// The students at these places are left out, as the platform could give their file to another.
    withheld: HashSet<usize>,
    /// These tell the instructor who is left out, and why.
    pub flags: Vec<Attention>,
    /// Plain text is slow to make again, so it is kept. A page is large, and is on disk anyway.
    texts_by_place: Mutex<HashMap<usize, KnownText>>,
}

/// One student's file in the zip.
pub struct Feedback<'a> {
    /// The student has this place in the roster.
    pub place: usize,
    pub name: &'a str,
    /// This changes whenever the file's contents do.
    pub digest: &'a str,
}

impl Feedback<'_> {
    /// Says whether the platform takes the student's page, and not its plain text.
    pub fn is_page(&self) -> bool {
        extension(self.name) == "html"
    }
}

/// A student's plain text as it was when the zip was last written.
struct KnownText {
    digest: String,
    bytes: Vec<u8>,
}

impl Contents {
    pub fn new(roster: &Roster<'_>, gradebook: Option<&MatchedGradebook>) -> Self {
        let mut contents = Self::default();
        if roster.lms.map(Lms::name) == Some(Moodle.name()) {
            match gradebook {
                Some(worksheet) if worksheet.book.is_from(roster.lms) => {
                    contents.withhold_by_worksheet(roster, worksheet)
                }
                _ => contents.withhold_likely_teams(roster),
            }
        }
        contents
    }

    fn withhold_by_worksheet(&mut self, roster: &Roster<'_>, worksheet: &MatchedGradebook) {
        self.withheld = moodle_teams::at_risk(&roster.students, &worksheet.participants());
        for &place in &self.withheld {
            let text = format!(
                "This feedback is left out of {FEEDBACK_ZIP}: Moodle could take its number for another student's. \
                 Upload its page from feedback/ by hand."
            );
            self.flags
                .push(Attention::about(&roster.students[place].id, text));
        }
    }

    fn withhold_likely_teams(&mut self, roster: &Roster<'_>) {
        self.withheld = moodle_teams::at_risk(&roster.students, &Participants::new());
        if !self.withheld.is_empty() {
            self.flags.push(Attention::general(format!(
                "Feedback is left out of {FEEDBACK_ZIP}: the download may be of teams, and Moodle could take a team's \
                 number for another student's. Give the grading worksheet with --gradebook, which shows whose each \
                 number is."
            )));
        }
    }

    /// Writes the zip. `read` is called for each page, and for each text that has changed since the last time.
    pub fn write(
        &self,
        file: impl Write + Seek,
        all_feedback: &[Feedback<'_>],
        read: impl Fn(&Feedback<'_>) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let mut zip = ZipWriter::new(file);
        let mut used_names = HashSet::new();
        let mut texts = lock(&self.texts_by_place);
        for feedback in all_feedback {
            if self.withheld.contains(&feedback.place) || used_names.contains(feedback.name) {
                continue;
            }
            used_names.insert(feedback.name);
            zip.start_file(feedback.name, options)?;
            if feedback.is_page() {
                zip.write_all(&read(feedback)?)?;
                continue;
            }
            let is_known = texts
                .get(&feedback.place)
                .is_some_and(|known| known.digest == feedback.digest);
            if !is_known {
                let known = KnownText {
                    digest: feedback.digest.to_owned(),
                    bytes: read(feedback)?,
                };
                texts.insert(feedback.place, known);
            }
            zip.write_all(&texts[&feedback.place].bytes)?;
        }
        zip.finish()?;
        Ok(())
    }
}

/// Says whether the zip in `folder` holds only what `Contents::write` puts there.
pub fn is_ours(folder: &Path) -> bool {
    let Ok(file) = File::open(folder.join(FEEDBACK_ZIP)) else {
        return false;
    };
    let Ok(zip) = ZipArchive::new(file) else {
        return false;
    };
    zip.file_names().all(|name| {
        name.is_ok_and(|name| name.ends_with("feedback.html") || name.ends_with("feedback.txt"))
    })
}
