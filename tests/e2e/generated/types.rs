//! The types of generated code, and the patterns of forms.txt that stand for them.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// One of `NAMED`, an agent, or in a pattern a letter that stands for a type.
    Letter(char),
    Optional(Box<Type>),
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>, Box<Type>),
}

use Type::{Letter, List, Map, Optional, Set};

const NAMED: [(char, &str); 11] = [
    ('I', "Int"),
    ('F', "Float"),
    ('B', "Bool"),
    ('S', "Str"),
    ('E', "Shade"),
    ('C', "Cell"),
    ('H', "Event"),
    ('P', "Pair"),
    ('X', "Crate"),
    ('a', "Ant"),
    ('b', "Bee"),
];

pub const AGENTS: [Type; 2] = [Letter('a'), Letter('b')];

/// What the letters of one form stand for.
pub type Bindings = BTreeMap<char, Type>;

impl Type {
    pub fn parse(text: &str) -> Type {
        let inner = || &text[1..text.len() - 1];
        match text.as_bytes() {
            [.., b'?'] => Optional(Type::parse(&text[..text.len() - 1]).into()),
            [b'{', ..] => Set(Type::parse(inner()).into()),
            [b'[', key, b':', ..] => Map(Letter(char::from(*key)).into(), Type::parse(&inner()[2..]).into()),
            [b'[', ..] => List(Type::parse(inner()).into()),
            [letter] => Letter(char::from(*letter)),
            _ => panic!("`{text}` is not a type pattern"),
        }
    }

    /// Whether a value can be made without spawning or scheduling.
    pub fn is_plain(&self) -> bool {
        match self {
            Letter(letter) => !"Hab".contains(*letter),
            Optional(item) | List(item) | Set(item) => item.is_plain(),
            Map(key, value) => key.is_plain() && value.is_plain(),
        }
    }

    /// Whether the pattern letter `class` can stand for this type.
    pub fn is_in(&self, class: char) -> bool {
        let is_among = |letters: &str| matches!(self, Letter(letter) if letters.contains(*letter));
        match class {
            'T' | 'U' => true,
            'K' => is_among("IBSECPab"),
            'O' => is_among("IFBSE") || matches!(self, List(item) if item.is_in('O')),
            'N' => is_among("IF"),
            'A' => is_among("ab"),
            _ => *self == Letter(class),
        }
    }

    /// Whether this pattern can stand for `ty`, given what its letters already do.
    pub fn matches(&self, ty: &Type, bindings: &mut Bindings) -> bool {
        match (self, ty) {
            (Letter(class), _) => ty.is_in(*class) && bindings.entry(*class).or_insert_with(|| ty.clone()) == ty,
            (Optional(a), Optional(b)) | (List(a), List(b)) | (Set(a), Set(b)) => a.matches(b, bindings),
            (Map(a, c), Map(b, d)) => a.matches(b, bindings) && c.matches(d, bindings),
            _ => false,
        }
    }

    pub fn substitute(&self, meaning: &mut dyn FnMut(char) -> Type) -> Type {
        match self {
            Letter(letter) => meaning(*letter),
            Optional(item) => match item.substitute(meaning) {
                already @ Optional(_) => already,
                item => Optional(item.into()),
            },
            List(item) => List(item.substitute(meaning).into()),
            Set(item) => Set(item.substitute(meaning).into()),
            Map(key, value) => Map(key.substitute(meaning).into(), value.substitute(meaning).into()),
        }
    }

    /// How to write an empty value where this type is expected.
    pub fn empty(&self) -> Option<&'static str> {
        match self {
            Letter(_) => None,
            Optional(_) => Some("none"),
            List(_) => Some("[]"),
            Set(_) => Some("set()"),
            Map(..) => Some("[:]"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Letter(letter) => f.write_str(NAMED.iter().find(|(known, _)| known == letter).expect("a real type").1),
            Optional(item) => write!(f, "{item}?"),
            List(item) => write!(f, "[{item}]"),
            Set(item) => write!(f, "Set<{item}>"),
            Map(key, value) => write!(f, "[{key}: {value}]"),
        }
    }
}
