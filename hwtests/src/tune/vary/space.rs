//! The combinations of values that `--vary` names, with the constraints between them and the dispatch that follows.

use std::str::FromStr;

use evalexpr::{ContextWithMutableVariables, HashMapContext, Node, Value};

use crate::Error;

/// The most combinations, before constraints.
const MAX_COMBINATIONS: usize = 100_000;

/// The longest formula. Its parser recurses.
const MAX_FORMULA: usize = 500;

/// `NAME=a,b,c`.
#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub values: Vec<String>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) = text.split_once('=').unwrap_or_default();
        let mut axis = Axis { name: name.trim().into(), values: Vec::new() };
        for value in list.split(',').map(str::trim).filter(|value| !value.is_empty()) {
            axis.values.extend(axis.values.iter().all(|known| known != value).then(|| value.into()));
        }
        if axis.name.is_empty() || axis.values.is_empty() { Err("expected NAME=a,b,c".into()) } else { Ok(axis) }
    }
}

/// An expression of the varied names.
#[derive(Clone, Debug)]
pub struct Formula(String, Node);

impl FromStr for Formula {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > MAX_FORMULA {
            return Err(format!("a formula may have at most {MAX_FORMULA} characters"));
        }
        Ok(Formula(text.into(), evalexpr::build_operator_tree(text).map_err(|error| error.to_string())?))
    }
}

impl Formula {
    fn wrong(&self, cause: impl std::fmt::Display) -> Error {
        Error::Input(format!("\"{}\": {cause}", self.0))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Space {
    pub axes: Vec<Axis>,
    pub constraints: Vec<Formula>,
    /// Up to three group counts. Its quotients are not cut, and its results are rounded up.
    pub dispatch: Option<Formula>,
}

/// A value for each axis, and the groups that the formula gives.
pub type Point = (Vec<String>, Option<[u32; 3]>);

impl Space {
    /// Those that meet the constraints, in an order that spreads the first ones over the whole space.
    pub fn points(&self) -> Result<Vec<Point>, Error> {
        if let Some((_, twice)) =
            self.axes.iter().enumerate().find(|(at, axis)| self.axes[..*at].iter().any(|own| own.name == axis.name))
        {
            return Err(Error::Input(format!("{} is varied twice", twice.name)));
        }
        let count = self.axes.iter().try_fold(1, |count: usize, axis| count.checked_mul(axis.values.len()));
        let count = count.filter(|&count| count <= MAX_COMBINATIONS);
        let count =
            count.ok_or_else(|| Error::Input(format!("there are more than {MAX_COMBINATIONS} combinations")))?;
        let (mut order, mut points) = (Vec::from_iter(0..count), Vec::new());
        order.sort_by_key(|&number| (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        for mut number in order {
            let digit = |axis: &Axis| {
                let value = axis.values[number % axis.values.len()].clone();
                number /= axis.values.len();
                value
            };
            let values: Vec<_> = self.axes.iter().map(digit).collect();
            let context = self.context(&values, Value::Int);
            let holds = |all: bool, rule: &Formula| {
                Ok::<_, Error>(all && rule.1.eval_boolean_with_context(&context).map_err(|error| rule.wrong(error))?)
            };
            if self.constraints.iter().try_fold(true, holds)? {
                let groups = self.dispatch.as_ref().map(|formula| self.groups(formula, &values)).transpose()?;
                points.push((values, groups));
            }
        }
        if points.is_empty() { Err(Error::Input("no combination meets the constraints".into())) } else { Ok(points) }
    }

    fn context(&self, values: &[String], integer: fn(i64) -> Value) -> HashMapContext {
        let mut context = HashMapContext::new();
        for (axis, text) in self.axes.iter().zip(values) {
            let value = text
                .parse()
                .map(integer)
                .or_else(|_| text.parse().map(Value::Float))
                .or_else(|_| text.parse().map(Value::Boolean));
            _ = context.set_value(axis.name.clone(), value.unwrap_or_else(|_| text.as_str().into()));
        }
        context
    }

    fn groups(&self, formula: &Formula, values: &[String]) -> Result<[u32; 3], Error> {
        let context = self.context(values, |number| Value::Float(number as f64));
        let result = formula.1.eval_with_context(&context).map_err(|error| formula.wrong(error))?;
        let mut groups = [1; 3];
        for (axis, count) in result.as_tuple().unwrap_or_else(|_| vec![result]).iter().enumerate() {
            let count = count.as_number().map_err(|error| formula.wrong(error))?.ceil();
            if axis > 2 || !(1.0..=f64::from(u32::MAX)).contains(&count) {
                return Err(formula
                    .wrong(format!("expected up to three group counts of at least 1, with {}", values.join(", "))));
            }
            groups[axis] = count as u32;
        }
        Ok(groups)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(axes: &[&str], constraint: &str, dispatch: &str) -> Result<Vec<Point>, String> {
        let axes = axes.iter().map(|axis| axis.parse().unwrap()).collect();
        let space = Space { axes, constraints: vec![constraint.parse()?], dispatch: Some(dispatch.parse()?) };
        space.points().map_err(|error| error.to_string())
    }

    #[test]
    fn constraints_use_integers_and_group_counts_are_rounded_up() {
        let mut found = points(&["A=3, 4,4,", "B=2,8"], "A / B == 1 || A * 2 == B", "100 / (A * B), B").unwrap();
        found.sort();
        assert_eq!(
            found,
            [(vec!["3".into(), "2".into()], Some([17, 2, 1])), (vec!["4".into(), "8".into()], Some([4, 8, 1]))]
        );
    }

    #[test]
    fn a_wrong_formula_names_its_cause() {
        let digits = ["A", "B", "C", "D", "E", "F"].map(|name| format!("{name}=0,1,2,3,4,5,6,7,8,9"));
        for (axes, constraint, dispatch, cause) in [
            (&["A=1"][..], "C > 1", "1", "\"C\""),
            (&["A=1"], "A > 1", "1", "no combination"),
            (&["A=0"], "1 / A > 1", "1", "1 / A"),
            (&["A=0"], "true", "8 / A", "group counts"),
            (&["A=1"], "true", "1, 2, 3, 4", "up to three"),
            (&["A=1", "A=2"], "true", "1", "twice"),
            (&digits.each_ref().map(String::as_str), "true", "1", "more than 100000"),
        ] {
            let error = points(axes, constraint, dispatch).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
