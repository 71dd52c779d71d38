//! Enums that users type and read.

/// An enum whose values have names: the first is printed, and all are parsed in any letter case.
///
/// Not part of the API: it is public only for spvhone's own crates.
#[doc(hidden)]
#[macro_export]
macro_rules! named {
    (
        $(#[$attribute:meta])* $type:ident, $what:literal {
            $($(#[$own:meta])* $variant:ident = $name:literal $(| $alias:literal)*,)*
        }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $(#[$attribute])*
        #[non_exhaustive]
        pub enum $type {
            $(#[doc = concat!("`", $name, "`.")] $(#[$own])* $variant,)*
        }

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                match text.to_ascii_lowercase().as_str() {
                    $($name $(| $alias)* => Ok(Self::$variant),)*
                    _ => Err(format!("unknown {} \"{text}\"; choose from {}", $what, [$($name),*].join(", "))),
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(match self { $(Self::$variant => $name,)* })
            }
        }
    };
}
