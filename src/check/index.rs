//! What editors and completion need to know about a model's names.

use crate::diagnostic::Span;
use crate::types::Type;

/// One name as it is written in a source.
#[derive(Clone, Debug)]
pub struct Mention {
    pub span: Span,
    pub symbol: Symbol,
    /// The type of the value that it names or gives, when it has one.
    pub ty: Option<Type>,
}

/// Something that has a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// Its name in its declaration; absent for a built-in.
    pub definition: Option<Span>,
    /// Its declaration in short, such as `var speed: Float`; for a built-in, a line for each overload.
    pub detail: String,
    /// A built-in's help, or the comment beside or above a declaration.
    pub help: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Param,
    /// A global, a local, or a built-in value.
    Variable,
    /// A field or a property.
    Field,
    Function,
    Event,
    Agent,
    Struct,
    Enum,
    EnumValue,
    /// A built-in type.
    Type,
}
