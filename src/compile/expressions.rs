//! Chooses how each kind of expression is compiled, and converts between types.

use super::Compiler;
use super::arithmetic::{Operands, arithmetic, negate};
use super::operands::unary;
use crate::check::tree::{Expr, ExprKind};
use crate::diagnostic::Span;
use crate::runtime::{Cause, Code, Fault, Repr, Value, Word};
use crate::types::Type;

impl Compiler<'_> {
    pub fn word(&mut self, expr: &Expr) -> Word {
        self.expr(expr).into_word()
    }

    /// The code is a `Code::Word` exactly when the expression's type is held in a word.
    pub fn expr(&mut self, expr: &Expr) -> Code {
        let (repr, span) = (Repr::of(&expr.ty), expr.span);
        let word = match &expr.kind {
            ExprKind::Int(number) => Word::Constant(*number as u64),
            ExprKind::Float(number) => Word::Constant(number.to_bits()),
            ExprKind::None if repr == Repr::Agent => Word::Constant(0),
            ExprKind::None => return Code::Closure(Box::new(|_| Ok(Value::None))),
            ExprKind::Text(parts) => return self.text(parts, span),
            ExprKind::Param(index) => return self.param(*index),
            ExprKind::Local(local) => return self.local(*local).read(),
            ExprKind::Global(index) => return self.global(*index, span),
            ExprKind::EventNumber(number) => return self.event_numbered(*number, span),

            ExprKind::ToFloat(inner) => return to_float(self.expr(inner)),
            ExprKind::Wrap(inner) => return self.expr(inner).held_as(repr),
            ExprKind::Unwrap(inner) => return unwrap(self.expr(inner), &expr.ty, span),
            ExprKind::NoneOnNone(inner) => return none_on_none(self.expr(inner)),
            ExprKind::Ordinal(inner) => self.word(inner),

            ExprKind::List(items) => return self.list(items),
            ExprKind::Map(entries) => return self.map(entries),
            ExprKind::Range { from, to, inclusive } => return self.range(from, to, *inclusive, span),
            ExprKind::Comprehension(comprehension) => return self.comprehension(comprehension, span),
            ExprKind::Construct(arguments) => return self.construct(arguments, &expr.ty, span),
            ExprKind::Member { target, field } => return self.member(target, *field, repr),
            ExprKind::Join { left, right } => return self.join(left, right, span),
            ExprKind::Contains { item, collection } => self.contains(item, collection),

            ExprKind::Negate(inner) => negate(self.word(inner), &expr.ty, span),
            ExprKind::Arithmetic { operator, left, right } => {
                arithmetic(*operator, &expr.ty, span, Operands(self.word(left), self.word(right)))
            }
            ExprKind::Not(_) | ExprKind::Compare { .. } | ExprKind::And(..) | ExprKind::Or(..) => self.logic(expr),
            ExprKind::OrElse(optional, default) => return or_else(self.expr(optional), self.expr(default)),

            ExprKind::If { branches, otherwise } => return self.conditional(branches, otherwise.as_ref(), &expr.ty),
            ExprKind::Match { subject, arms } => return self.matching(subject, arms, &expr.ty),
            ExprKind::Block(block) => return self.block(block, &expr.ty),

            ExprKind::Call(call) => return self.call(call, &expr.ty, span),
            ExprKind::Builtin { id, arguments } => return self.builtin(*id, arguments, expr),

            ExprKind::Spawn { kind, arguments } => self.spawn(*kind, arguments, span),
            ExprKind::Field { agent, field } => return self.field(agent, *field),
            ExprKind::SelfAgent
            | ExprKind::AgentId(_)
            | ExprKind::Alive(_)
            | ExprKind::All(_)
            | ExprKind::Count(_)
            | ExprKind::RandomAgent(_)
            | ExprKind::AgentWithId { .. } => return self.about_agents(expr),
            ExprKind::Schedule(schedule) => return self.schedule_for_handle(schedule, span),

            ExprKind::Lambda { .. } | ExprKind::TypeName(_) | ExprKind::Wait(_) => {
                unreachable!("the checker allows this only as an argument of a built-in, or as a waiting statement")
            }
        };
        Code::Word(word, repr)
    }
}

fn to_float(code: Code) -> Code {
    match code {
        Code::Word(int, _) => Code::Word(unary(int, |int| Ok((int as i64 as f64).to_bits())), Repr::Float),
        optional => Code::Closure(Box::new(move |run| {
            optional.with(run, |_, value| if value.is_none() { Value::None } else { Value::Float(value.number()) })
        })),
    }
}

fn unwrap(optional: Code, ty: &Type, span: Span) -> Code {
    #[cold]
    fn missing(ty: &Type, span: Span) -> Fault {
        let cause = if matches!(ty, Type::Int | Type::Float) { Cause::NoneAsNumber } else { Cause::Error };
        let fault = Fault::new(format!("this is `none`, where a value of type `{ty}` is needed"));
        fault.help("test it with `!= none` first, or give a default with `??`").because(cause).at(span)
    }
    let (repr, ty) = (Repr::of(ty), ty.clone());
    match optional {
        Code::Word(agent, _) => {
            Code::Word(unary(agent, move |agent| if agent == 0 { Err(missing(&ty, span)) } else { Ok(agent) }), repr)
        }
        Code::Slot(slot) if repr == Repr::Value => Code::Cell(Box::new(move |run| match run.values[slot] {
            Value::None => Err(missing(&ty, span)),
            _ => Ok(run.values.cell_of(slot) as u64),
        })),
        Code::Cell(find) if repr == Repr::Value => Code::Cell(Box::new(move |run| match find(run)? {
            cell if run.values.cells[cell as usize].is_none() => Err(missing(&ty, span)),
            cell => Ok(cell),
        })),
        optional if repr != Repr::Value => Code::word(repr, move |run| {
            optional.with(run, |_, value| (!value.is_none()).then(|| value.word()))?.ok_or_else(|| missing(&ty, span))
        }),
        optional => Code::of(repr, move |run| match optional.value(run)? {
            Value::None => Err(missing(&ty, span)),
            value => Ok(value),
        }),
    }
}

fn none_on_none(entry: Code) -> Code {
    Code::Closure(Box::new(move |run| match entry.value(run) {
        Err(fault) if fault.cause() == Cause::NoneAsNumber => Ok(Value::None),
        outcome => outcome,
    }))
}

fn or_else(optional: Code, default: Code) -> Code {
    match (optional, default) {
        (Code::Word(agent, repr), Code::Word(default, _)) => Code::word(repr, move |run| match agent.get(run)? {
            0 => default.get(run),
            agent => Ok(agent),
        }),
        (optional, Code::Word(default, repr)) => Code::word(repr, move |run| {
            let word = optional.with(run, |_, value| (!value.is_none()).then(|| value.word()))?;
            word.map_or_else(|| default.get(run), Ok)
        }),
        (optional, default) => Code::Closure(Box::new(move |run| match optional.value(run)? {
            Value::None => default.value(run),
            value => Ok(value),
        })),
    }
}
