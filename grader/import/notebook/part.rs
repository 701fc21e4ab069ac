//! The part that one notebook becomes: its settings, and where its files go.

use std::collections::HashSet;

use super::source::SourceNotebook;
use crate::import::settings::{id, unique, value};
use crate::model::STARTER_FOLDER;
use crate::support::paths::{file_name, joined, stem};
use crate::support::text::one_line;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Visible,
    Hidden,
}

pub struct NewPart {
    id: String,
    /// The name that students hand the notebook in under.
    file_name: String,
    /// The subfolder for this part's files. An assignment of one part needs none.
    subfolder: String,
    /// The tables of its groups.
    pub groups: String,
    group_ids: HashSet<String>,
    points: f64,
}

impl NewPart {
    /// Starts the part that comes after the `earlier` ones, in an assignment of `part_count` parts.
    pub fn new(notebook: &SourceNotebook, earlier: &[Self], part_count: usize) -> Self {
        let mut taken = earlier.iter().map(|part| part.id.to_lowercase()).collect();
        let id = unique(id(stem(&notebook.path)), &mut taken);
        Self {
            file_name: file_name(&notebook.path).to_owned(),
            subfolder: if part_count > 1 {
                id.clone()
            } else {
                String::new()
            },
            id,
            groups: String::new(),
            group_ids: HashSet::new(),
            points: 0.0,
        }
    }

    pub fn heading(&self) -> String {
        let mut heading = format!("\n[[part]]\nid = {}\n", value(&*self.id));
        // Only the names can tell several notebooks apart, but a lone notebook may have any.
        if !self.subfolder.is_empty() {
            heading += &format!("files = [{}]\n", value(&*self.file_name));
        }
        heading
    }

    pub fn has_points(&self) -> bool {
        self.points > 0.0
    }

    pub fn starter_path(&self) -> String {
        joined(STARTER_FOLDER, &self.file_name)
    }

    pub fn solution_path(&self) -> String {
        format!(
            "{}/accepted/{}",
            joined("solutions", &self.subfolder),
            self.file_name
        )
    }

    pub fn add_manual(&mut self, title: &str, points: f64) {
        self.add_group(title, points);
        self.groups += "manual = true\n";
    }

    /// Adds a group with a suite, and returns the path at which the suite must be put.
    pub fn add_suite(
        &mut self,
        title: &str,
        points: f64,
        visibility: Visibility,
        extension: &str,
    ) -> String {
        let id = self.add_group(title, points);
        let mut folder = "tests";
        if visibility == Visibility::Hidden {
            folder = "hidden-tests";
            self.groups += "hidden = true\n";
        }
        let path = format!("{}/{id}.{extension}", joined(folder, &self.subfolder));
        self.groups += &format!("suite = {}\n", value(&*path));
        path
    }

    /// Starts a group's table, and returns the group's id.
    fn add_group(&mut self, title: &str, points: f64) -> String {
        let id = unique(id(title), &mut self.group_ids);
        self.groups += &format!("\n[[part.group]]\nid = {}\n", value(&*id));
        if id != title {
            self.groups += &format!("title = {}\n", value(one_line(title)));
        }
        self.groups += &format!("points = {points}\n");
        self.points += points;
        id
    }
}
