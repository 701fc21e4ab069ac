//! Whether a table's counts line up.

use super::layouts::{Layout, Row};
use super::numbers::Number;
use crate::model::Mistake;

/// Names the mistake if the counts do not line up. They do when they all start, or all end, in one column. In a
/// table across, they do when each is under its total.
pub fn mistake(layout: Layout, rows: &[Row]) -> Option<Mistake> {
    let rows: Vec<_> = rows
        .iter()
        .copied()
        .filter(|row| !row.total.on_first_line)
        .collect();
    if let Layout::Across { .. } = layout {
        let is_beside_its_total =
            |row: &&Row| row.count.end <= row.total.start || row.total.end <= row.count.start;
        return rows.iter().find(is_beside_its_total).map(out_of_line);
    }
    let lines: Vec<_> = rows
        .chunk_by(|a, b| a.total.lines_after == b.total.lines_after)
        .collect();
    if lines.len() < 2 {
        let hint = "Your counts run along one line. They must be lined up in columns.";
        return Some(Mistake::new("columns-not-lined-up", hint));
    }
    let off_by_start = strays(&lines, |count| count.start);
    let off_by_end = strays(&lines, |count| count.end);
    let fewest = if off_by_start.len() <= off_by_end.len() {
        off_by_start
    } else {
        off_by_end
    };
    fewest.first().map(out_of_line)
}

/// Lists the rows whose count has its `edge` elsewhere than most counts in its column do. A line may hold several rows.
fn strays(lines: &[&[Row]], edge: fn(&Number) -> usize) -> Vec<Row> {
    let mut strays = Vec::new();
    for line in lines {
        for (column, row) in line.iter().enumerate() {
            let in_column = lines.iter().filter_map(|line| line.get(column));
            let edges: Vec<_> = in_column.map(|row| edge(&row.count)).collect();
            if commonest(&edges) != Some(edge(&row.count)) {
                strays.push(*row);
            }
        }
    }
    strays
}

/// Finds the value that occurs most often, or the first of several that do.
fn commonest(values: &[usize]) -> Option<usize> {
    let occurrences = |value: &usize| values.iter().filter(|&other| other == value).count();
    values.iter().copied().rev().max_by_key(occurrences)
}

fn out_of_line(row: &Row) -> Mistake {
    let hint = format!(
        "Your counts do not line up in a column: the count for {} is out of line. Give each number a fixed width.",
        row.total.whole.unwrap_or(0)
    );
    Mistake::new("columns-not-lined-up", hint)
}
