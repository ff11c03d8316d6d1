//! The types of declarations, each settled when first needed, since any of them may mention any other.

use std::mem;
use std::sync::Arc;

use super::annotations::too_deep;
use super::frames::Frame;
use super::pass::Pass;
use super::symbols::Traits;
use super::tree::Role;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;
use crate::syntax::ast::{self, Name, TypeExpr};
use crate::types::{Member, StructType, Type};

/// Something whose type is settled on demand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Slot {
    Param(usize),
    Global(usize),
    Field { kind: usize, field: usize },
    Parameter { list: usize, place: usize },
    Result(usize),
    Struct(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Unsettled<'a> {
    name: &'a Name,
    annotation: Option<&'a TypeExpr>,
    value: Option<&'a ast::Expr>,
    under_way: bool,
}

/// Declarations and expressions under way inside one another, past which a declaration waits its turn in a list.
const DEMAND_DEPTH: usize = 200;

impl<'a> Pass<'a> {
    pub(super) fn defer(
        &mut self,
        slot: Slot,
        name: &'a Name,
        annotation: Option<&'a TypeExpr>,
        value: Option<&'a ast::Expr>,
    ) {
        self.unsettled.insert(slot, Unsettled { name, annotation, value, under_way: false });
    }

    /// Settles every declaration. However long a chain of them is, the recursion stays shallow.
    pub(super) fn settle_all(&mut self) {
        let mut slots: Vec<_> = self.unsettled.iter().map(|(slot, unsettled)| (unsettled.name.span, *slot)).collect();
        slots.sort();
        let mut waiting: Vec<Slot> = slots.into_iter().rev().map(|(_, slot)| slot).collect();
        while let Some(slot) = waiting.pop() {
            self.set_under_way(slot, false);
            self.type_of(slot);
            if !self.postponed.is_empty() {
                self.set_under_way(slot, true);
                waiting.push(slot);
                waiting.append(&mut self.postponed);
            }
        }
    }

    fn set_under_way(&mut self, slot: Slot, under_way: bool) {
        self.unsettled.entry(slot).and_modify(|unsettled| unsettled.under_way = under_way);
    }

    pub(super) fn type_of(&mut self, slot: Slot) -> Type {
        let Some(&unsettled) = self.unsettled.get(&slot) else { return self.stored(slot).clone() };
        if unsettled.under_way {
            self.diagnostics.push(circular(slot, unsettled));
            return Type::Unknown;
        }
        if self.depth > DEMAND_DEPTH || !self.postponed.is_empty() {
            self.postponed.push(slot);
            return Type::Unknown;
        }
        self.set_under_way(slot, true);
        self.depth += 1;
        let probing = mem::replace(&mut self.probing, false);
        let ty = self.work_out(slot, unsettled);
        self.probing = probing;
        self.depth -= 1;
        if !self.postponed.is_empty() {
            self.set_under_way(slot, false);
            return Type::Unknown;
        }
        self.unsettled.remove(&slot);
        self.store(slot, ty.clone());
        ty
    }

    fn work_out(&mut self, slot: Slot, unsettled: Unsettled<'a>) -> Type {
        match (slot, unsettled.annotation, unsettled.value) {
            (Slot::Struct(index), ..) => self.struct_type(index, unsettled.name),
            (_, Some(annotation), _) => self.annotation(annotation),
            (_, None, Some(value)) => {
                // Only the type is kept. The value is checked again, and its errors told, where it is written.
                self.probing = true;
                let frame = self.frame_for(slot, value.span);
                self.apart(frame, |pass| pass.value(value, None)).1.ty
            }
            (Slot::Field { kind, field }, None, None) => {
                self.type_of(Slot::Parameter { list: self.symbols.agents[kind].parameters, place: field })
            }
            (_, None, None) => {
                let Name { text, span } = unsettled.name;
                let error = Diagnostic::error(format!("`{text}` needs a type")).at(*span);
                self.report(
                    error.help(format!("write one, as in `{text}: Float`, or a default, as in `{text} = 0.0`")),
                );
                Type::Unknown
            }
        }
    }

    /// The surroundings of a declaration's value.
    pub(super) fn frame_for(&self, slot: Slot, span: Span) -> Frame {
        let mut frame = Frame::new("a default", Role::TopLevel, None, span);
        match slot {
            Slot::Field { kind, field } => (frame.agent, frame.fields_set) = (Some(kind), Some(field)),
            Slot::Parameter { list, .. } => frame.neighbours = Some(list),
            Slot::Param(_) | Slot::Global(_) | Slot::Result(_) | Slot::Struct(_) => {}
        }
        frame
    }

    fn stored(&self, slot: Slot) -> &Type {
        match slot {
            Slot::Param(param) => &self.model.params[param].ty,
            Slot::Global(global) => &self.model.globals[global].ty,
            Slot::Field { kind, field } => &self.model.kinds[kind].fields[field].ty,
            Slot::Parameter { list, place } => &self.symbols.parameter_lists[list][place].ty,
            Slot::Result(function) => &self.symbols.functions[function].result,
            Slot::Struct(index) => &self.symbols.structs[index].ty,
        }
    }

    fn store(&mut self, slot: Slot, ty: Type) {
        *match slot {
            Slot::Param(param) => &mut self.model.params[param].ty,
            Slot::Global(global) => &mut self.model.globals[global].ty,
            Slot::Field { kind, field } => &mut Arc::make_mut(&mut self.model.kinds[kind]).fields[field].ty,
            Slot::Parameter { list, place } => &mut Arc::make_mut(&mut self.symbols.parameter_lists[list])[place].ty,
            Slot::Result(function) => &mut self.symbols.functions[function].result,
            Slot::Struct(index) => &mut self.symbols.structs[index].ty,
        } = ty;
    }

    fn struct_type(&mut self, index: usize, name: &Name) -> Type {
        let list = self.symbols.structs[index].parameters;
        let mut fields = Vec::new();
        let mut traits = Traits::default();
        for place in 0..self.symbols.parameter_lists[list].len() {
            let ty = self.type_of(Slot::Parameter { list, place });
            traits = traits.holding(self.symbols.traits(&ty));
            let field = &self.symbols.parameter_lists[list][place];
            fields.push(Member { name: field.name.clone(), ty, has_default: field.default.is_some() });
        }
        if traits.depth > limits::TYPE_DEPTH {
            self.report(too_deep(name.span));
        }
        if traits.depth > limits::TYPE_DEPTH || fields.iter().any(|field| field.ty == Type::Unknown) {
            return Type::Unknown;
        }
        let declared = Arc::new(StructType { name: name.text.clone(), fields });
        self.symbols.struct_traits.insert(declared.clone(), traits);
        Type::Struct(declared)
    }
}

fn circular(slot: Slot, unsettled: Unsettled) -> Diagnostic {
    let Name { text, span } = unsettled.name;
    let error = if matches!(slot, Slot::Struct(_)) || unsettled.annotation.is_some() {
        Diagnostic::error("a struct may not contain itself, even through a collection")
            .label(format!("`{text}` leads back to itself"))
            .help("make it an agent: agents can refer to one another")
    } else {
        Diagnostic::error(format!("the type of `{text}` depends on `{text}` itself"))
            .label("its value is worked out from its own")
            .help(format!("give it a starting value that does not need `{text}`, or write its type after its name"))
    };
    error.at(*span)
}
