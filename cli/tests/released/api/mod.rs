//! A program that uses every public item of 2f6359b, with the types that it had there. Compiling it is the test.

#![allow(dead_code, unused_parens, irrefutable_let_patterns, reason = "it is never run")]
#![allow(clippy::type_complexity, clippy::let_unit_value, reason = "it spells every type out")]

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;

fn any<T>() -> T {
    unreachable!()
}

/// A type with its traits, and then statements in which it is `T`.
macro_rules! item {
    ($type:ty: [$($traits:tt)*] $($statements:tt)*) => {{
        type T = $type;
        fn implements<U: $($traits)*>() {}
        implements::<T>();
        $($statements)*
    }};
}

/// Fields that can be read and set.
macro_rules! fields {
    ($type:ident { $($name:ident: $field:ty),* }) => { $(let _: &mut $field = &mut any::<$type>().$name;)* };
}

/// All the fields of a struct that users can build, and so may get no more.
macro_rules! built {
    ($type:ident { $($name:ident: $field:ty),* }) => { _ = $type { $($name: any::<$field>()),* } };
}

mod backend;
mod glslang;
mod hwtests;
mod runtime;
