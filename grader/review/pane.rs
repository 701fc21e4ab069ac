//! One student's pane: their code, their marks and who gave them, and their history.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::attempts;
use super::blind::{Code, Common, Disguise, Veil};
use super::views::{self, VersionView, place_of};
use crate::classroom::record::Work;
use crate::classroom::team::look_again::basis_of;
use crate::classroom::team::rubric::rubric_scale;
use crate::classroom::team::session::Session;
use crate::classroom::team::words;
use crate::classroom::{Class, mistakes};
use crate::languages::tokens;
use crate::model::journal::{Slot, Value, Version};
use crate::model::{Group, Marks, Part, PartReport, StudentResult, group_path};
use crate::render::notebook::{self, CellView, OutputView};
use crate::render::pages::Pages;
use crate::support::text::one_line;

pub const TEMPLATE: &str = "review.html";
const SIMILAR_SHOWN: usize = 5;

/// What a form for a mark or a time starts with.
#[derive(Default, Serialize)]
struct Field {
    value: String,
    reason: String,
    /// The page sends this token of the slot back with a change.
    seen: String,
    /// This names who set the value.
    by: Option<String>,
    /// The group is in this marker's share.
    marker: Option<String>,
    /// This says why a mark in this field would change nothing, if that is so.
    bypass: Option<String>,
    criteria: Vec<CriterionView>,
}

#[derive(Serialize)]
struct CriterionView {
    title: String,
    seen: String,
    picked: Option<String>,
    /// The title of each level comes with the marks that it is worth.
    levels: Vec<(String, Marks)>,
}

#[derive(Serialize)]
struct UnsettledView {
    slot: String,
    subject: String,
    seen: String,
    misfit: Option<String>,
    versions: Vec<VersionView>,
}

/// One line of a student's history.
#[derive(Serialize)]
struct Event {
    /// A value that was typed into a file by hand has no time.
    at: Option<Timestamp>,
    by: String,
    is_undo: bool,
    subject: String,
    was: Vec<VersionView>,
    now: Vec<VersionView>,
}

/// What is needed to work out the parts of one student's pane.
struct Pane<'a> {
    class: &'a Class,
    result: &'a StudentResult,
    veil: &'a Veil<'a>,
    disguise: Option<&'a Disguise>,
}

/// Renders the pane of the student with this key as HTML.
pub fn student(session: &Session<Pages>, key: &str) -> Result<String> {
    let class = &session.class;
    let place = place_of(class, key)?;
    let graded = &class.record.students[place];
    let veil = Veil::of(session);
    let mut result = class.results[place].clone();
    let mut work = Work::read(&class.folder, &graded.work)?;
    let mut code: Vec<_> = work.files.iter().map(tokens::coloured).collect();
    let mut cells = Vec::new();
    for (file, lines) in work.files.iter().zip(&mut code) {
        notebook::restore_lines(file, lines);
        cells.push(notebook::cells_with_outputs(file, &work.notebooks));
    }
    let disguise = if veil.is_on {
        let common = Common::beside(class, place);
        let disguise = Disguise::new(class, place, &work.files, &code, &common);
        disguise.hide_in_result(&mut result, &veil);
        hide_in_work(&disguise, &mut work, &mut code);
        hide_in_outputs(&disguise, &mut cells);
        Some(disguise)
    } else {
        None
    };

    let pane = Pane {
        class,
        result: &class.results[place],
        veil: &veil,
        disguise: disguise.as_ref(),
    };
    let student = || result.student.clone();
    let causes = mistakes::causes(pane.result).into_iter();
    let causes: Vec<_> = causes
        .map(|cause| json!({ "key": cause.key, "part": cause.part }))
        .collect();
    let mut flags: Vec<&String> = result.flags.iter().collect();
    flags.extend(result.report.parts.iter().flat_map(|part| &part.flags));
    let was_ticked = class.merged.comments.reviewed.contains(&result.student);
    let more = json!({
        "label": views::label(class, pane.result, &veil),
        "marker": result.marker,
        "me": session.sharer(),
        "basis": serde_json::to_string(&basis_of(graded))?,
        "code": code,
        "cells": cells,
        "causes": causes,
        "look_again": result.look_again,
        "flags": flags,
        "is_ticked": was_ticked && result.look_again.is_none(),
        "page": if veil.is_on { None } else { Some(&result.feedback) },
        "similar": if veil.is_on { Vec::new() } else { pane.similar() },
        "marks": pane.marks(),
        "deadline": pane.field(&Slot::Deadline { student: student() }),
        "submitted": pane.field(&Slot::Submitted { student: student() }),
        "unsettled": pane.unsettled(),
        "history": pane.history(),
        "attempts": attempts::view(class, place, &veil),
    });
    session.pages.of_student(
        TEMPLATE,
        &result,
        &result.report.clone().with_hidden_shown(),
        &work,
        more,
    )
}

fn hide_in_work(disguise: &Disguise, work: &mut Work, code: &mut [Code]) {
    for file in &mut work.files {
        file.path = disguise.path(&file.path);
    }
    for lines in code {
        disguise.hide_in_code(lines);
    }
}

fn hide_in_outputs(disguise: &Disguise, cells: &mut [Vec<CellView>]) {
    for output in cells
        .iter_mut()
        .flatten()
        .flat_map(|cell| &mut cell.outputs)
    {
        if let OutputView::Text(text) | OutputView::Error(text) = output {
            *text = disguise.prose(text);
        }
    }
}

impl Pane<'_> {
    fn without_names(&self, text: &str) -> String {
        match self.disguise {
            Some(disguise) => self.veil.text(&disguise.prose(text)),
            None => text.to_owned(),
        }
    }

    /// Names what `slot` holds.
    fn subject(&self, slot: &Slot) -> String {
        self.without_names(&self.class.wording().slot(slot))
    }

    fn versions(&self, slot: &Slot, versions: &[Version]) -> Vec<VersionView> {
        versions
            .iter()
            .map(|version| views::version(slot, version, |text| self.without_names(text)))
            .collect()
    }

    fn field(&self, slot: &Slot) -> Field {
        let ledger = &self.class.merged.ledger;
        let mut field = Field {
            seen: ledger.token(slot),
            ..Field::default()
        };
        if let Some(Value::Typed { text, reason }) = ledger.value(slot) {
            field.value = text;
            field.reason = self.without_names(&reason);
            field.by = ledger
                .versions(slot)
                .last()
                .map(|version| words::author(version).to_owned());
        }
        field
    }

    /// Returns the field for every mark, by `PART/GROUP`. For a part's mark the group is empty, and
    /// for the total the part is too.
    fn marks(&self) -> HashMap<String, Field> {
        let mut fields = HashMap::new();
        fields.insert(group_path("", ""), self.mark_field("", ""));
        let parts = &self.class.assignment.config.parts;
        for (part, report) in parts.iter().zip(&self.result.report.parts) {
            let mut part_field = self.mark_field(part.id(), "");
            if self.result.is_set(None) {
                part_field.bypass = self.result.why_groups_do_not_count(report);
            }
            fields.insert(group_path(part.id(), ""), part_field);
            for group in &part.groups {
                let group_field = self.group_field(part, report, group);
                fields.insert(group_path(part.id(), group.id()), group_field);
            }
        }
        fields
    }

    fn mark_field(&self, part: &str, group: &str) -> Field {
        self.field(&Slot::mark(&self.result.student, part, group))
    }

    fn group_field(&self, part: &Part, report: &PartReport, group: &Group) -> Field {
        let shares = &self.class.shares;
        let marker = shares.marker_of_group(&self.result.student, part.id(), group.id());
        Field {
            marker: marker.map(str::to_owned),
            bypass: self.result.why_groups_do_not_count(report),
            criteria: self.criteria(part, group),
            ..self.mark_field(part.id(), group.id())
        }
    }

    fn criteria(&self, part: &Part, group: &Group) -> Vec<CriterionView> {
        let ledger = &self.class.merged.ledger;
        let scale = rubric_scale(part, group);
        let mut views = Vec::new();
        for criterion in &group.criteria {
            let slot = Slot::level(
                &self.result.student,
                part.id(),
                group.id(),
                &criterion.title,
            );
            let picked = match ledger.value(&slot) {
                Some(Value::Level(level)) => Some(level),
                _ => None,
            };
            let levels = criterion
                .levels
                .iter()
                .map(|level| (level.title.clone(), Marks(level.points.0 * scale)))
                .collect();
            views.push(CriterionView {
                title: criterion.title.clone(),
                seen: ledger.token(&slot),
                picked,
                levels,
            });
        }
        views
    }

    fn unsettled(&self) -> Vec<UnsettledView> {
        let ledger = &self.class.merged.ledger;
        let mut views = Vec::new();
        for unsettled in self.class.merged.unsettled_of(&self.result.student) {
            let slot = &unsettled.slot;
            views.push(UnsettledView {
                slot: slot.key(),
                subject: self.subject(slot),
                seen: ledger.token(slot),
                misfit: unsettled.misfit.clone(),
                versions: self.versions(slot, &ledger.versions(slot)),
            });
        }
        views
    }

    /// Returns all that has been done to this student's marking, with the latest first.
    fn history(&self) -> Vec<Event> {
        let mut events = self.saved_events();
        events.extend(self.events_in_files());
        events.sort_by_key(|event| std::cmp::Reverse(event.at));
        events
    }

    /// Returns the changes that were made in the review. They include edits to the comments that the
    /// student has, since those can move the student's mark.
    fn saved_events(&self) -> Vec<Event> {
        let ledger = &self.class.merged.ledger;
        let mut changes = ledger.history_of_student(&self.result.student);
        let comment_ids: BTreeSet<String> = self
            .result
            .comments
            .iter()
            .map(|placed| placed.place.comment.clone())
            .collect();
        for id in comment_ids {
            let mut edits = ledger.history(&Slot::Comment { id });
            // The change that created the comment is no edit.
            edits.retain(|(_, change)| !change.was.is_empty());
            changes.extend(edits);
        }
        let mut events = Vec::new();
        for (save, change) in changes {
            events.push(Event {
                at: Some(save.by.at),
                by: save.by.marker.clone(),
                is_undo: save.undoes.is_some(),
                subject: self.subject(&change.slot),
                was: self.versions(&change.slot, &change.was),
                now: self.versions(&change.slot, &change.now),
            });
        }
        events
    }

    /// Returns the values that were typed into the adjustments table or `comments.json`.
    fn events_in_files(&self) -> Vec<Event> {
        let ledger = &self.class.merged.ledger;
        let mut events = Vec::new();
        for slot in ledger.slots_in_files(&self.result.student) {
            for version in ledger.versions(slot) {
                if version.by.is_some() || version.value.is_none() {
                    continue;
                }
                events.push(Event {
                    at: None,
                    by: words::author(&version).to_owned(),
                    is_undo: false,
                    subject: self.subject(slot),
                    was: Vec::new(),
                    now: self.versions(slot, &[version]),
                });
            }
        }
        events
    }

    /// Returns the students whose work is most like this one's, each with the score of the pair.
    fn similar(&self) -> Vec<(String, f64)> {
        let student = &self.result.student;
        let mut similar = Vec::new();
        let pairs = self
            .class
            .record
            .similar
            .iter()
            .filter(|pair| pair.a == *student || pair.b == *student);
        for pair in pairs.take(SIMILAR_SHOWN) {
            let other = if pair.a == *student { &pair.b } else { &pair.a };
            let name = self
                .class
                .result_of(other)
                .map(|result| views::label(self.class, result, self.veil));
            similar.push((name.unwrap_or_else(|| one_line(other)), pair.score));
        }
        similar
    }
}
