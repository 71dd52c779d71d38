//! Tables as text.

/// The first column to the left, figures to the right, and a column without a heading as it comes.
pub fn aligned(rows: &[impl AsRef<[String]>]) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row.as_ref()[column].chars().count()).max().unwrap_or(0);
    let cell = |(column, text): (usize, &String)| match column {
        0 => format!("{text:<width$}", width = width(0).max(10)),
        _ if rows[0].as_ref()[column].is_empty() => text.clone(),
        _ => format!("{text:>width$}", width = width(column)),
    };
    rows.iter().map(|row| row.as_ref().iter().enumerate().map(cell).collect::<Vec<_>>().join("  ")).collect()
}
