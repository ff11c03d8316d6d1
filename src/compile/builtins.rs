//! Calls of built-ins.

use super::Compiler;
use super::collections::into_list;
use super::statements::sequence;
use super::variables::{after, store};
use crate::check::tree::{Arguments, Expr, ExprKind};
use crate::diagnostic::Span;
use crate::library::{self, Argument, Builder, Fold, FoldCall};
use crate::runtime::{Code, Lambda, Repr, Word, WordFn, flow};
use crate::types::{BuiltinId, Effect, Pattern, Signature, Type};

impl Compiler<'_> {
    pub fn builtin(&mut self, id: BuiltinId, arguments: &Arguments, call: &Expr) -> Code {
        let signature = &library::signatures()[id.0];
        let code = self.scoped(|compiler| match library::builder(id) {
            Builder::Call(build) => compiler.plain_builtin(build, signature, arguments, &call.ty, call.span),
            Builder::Listing(_) => {
                let (list, span) = (compiler.listing(call).expect("it is one"), call.span);
                Code::Closure(Box::new(move |run| into_list(&list, run).map_err(|fault| fault.at(span))))
            }
            Builder::Fold(build) => compiler.fold(build, &arguments[0].1, call.span),
        });
        for effect in signature.effects {
            match effect {
                // Reading the horizon may evaluate it.
                Effect::Changes | Effect::ChangesRun | Effect::InputOutput | Effect::ReadsRun => {
                    self.frame.seen.changes += 1
                }
                Effect::Draws => self.frame.seen.draws += 1,
                Effect::ReadsClock | Effect::Fresh => {}
            }
        }
        code.held_as(Repr::of(&call.ty))
    }

    /// If `call` is of a built-in that lists words, the code that leaves them on `Run::listed` and counts them.
    pub fn listing(&mut self, call: &Expr) -> Option<WordFn> {
        let ExprKind::Builtin { id, arguments } = &call.kind else { return None };
        let Builder::Listing(build) = library::builder(*id) else { return None };
        let signature = &library::signatures()[id.0];
        let code = self.scoped(|compiler| compiler.plain_builtin(build, signature, arguments, &Type::Int, call.span));
        Some(code.into_word().into_closure())
    }

    /// A built-in evaluates its arguments in the order of its parameters. Where that could be told from the order
    /// in which they were written, they are evaluated beforehand, into slots.
    fn plain_builtin(
        &mut self,
        build: fn(library::Call) -> Code,
        signature: &Signature,
        arguments: &Arguments,
        result: &Type,
        span: Span,
    ) -> Code {
        let is_in_order = arguments.is_sorted_by_key(|(place, _)| *place);
        let slots = arguments.iter().map(|(_, it)| (!is_in_order).then(|| self.frame.temporary(Repr::of(&it.ty))));
        let slots: Vec<_> = slots.collect();
        let (before, mut drawing, mut first_stays) = (self.frame.seen, 0, true);
        let compiled = arguments.iter().map(|(place, argument)| {
            let seen = self.frame.seen;
            let parameter = place.checked_sub(signature.receiver.iter().count());
            let pattern = parameter.and_then(|it| signature.parameters.get(it)).map(|it| &it.pattern);
            let compiled = self.argument(argument, pattern);
            drawing += usize::from(self.frame.seen.draws != seen.draws);
            first_stays &= *place == 0 || self.frame.seen.changes == seen.changes;
            (*place, compiled, argument.ty.clone())
        });
        let compiled: Vec<_> = compiled.collect();
        let order_shows = self.frame.seen.changes != before.changes || drawing > 1;
        let mut beforehand = Vec::new();
        let settled = compiled.into_iter().zip(slots).map(|(argument, slot)| match (argument, slot) {
            ((place, Argument::Code(code), ty), Some(slot)) if order_shows && !code.is_constant() => {
                beforehand.push(store(slot, code));
                (place, Argument::Code(slot.read()), ty)
            }
            (argument, _) => argument,
        });
        let mut settled: Vec<_> = settled.collect();
        settled.sort_by_key(|(place, ..)| *place);
        let (arguments, types): (Vec<_>, _) = settled.into_iter().map(|(_, argument, ty)| (argument, ty)).unzip();
        let (arguments, result) = (arguments.into_iter(), result.clone());
        let code = build(library::Call { arguments, types, result, first_stays, span });
        if beforehand.is_empty() { code } else { after(sequence(beforehand), code) }
    }

    fn argument(&mut self, argument: &Expr, pattern: Option<&Pattern>) -> Argument {
        match (&argument.kind, pattern) {
            (ExprKind::Lambda { .. }, _) => Argument::Lambda(self.lambda(argument)),
            (ExprKind::TypeName(defaults), _) => {
                Argument::Defaults(defaults.iter().map(|it| it.as_ref().map(|default| self.expr(default))).collect())
            }
            (_, Some(Pattern::Path)) => Argument::Code(self.path(argument)),
            _ => Argument::Code(self.expr(argument)),
        }
    }

    pub fn lambda(&mut self, lambda: &Expr) -> Lambda {
        let ExprKind::Lambda { parameter, body } = &lambda.kind else { unreachable!("the checker promised a lambda") };
        self.scoped(|compiler| Lambda { parameter: compiler.local(*parameter), body: compiler.expr(body) })
    }

    /// Feeds a reducer its items one at a time, so that a comprehension builds no list.
    fn fold(&mut self, build: fn(FoldCall) -> Fold, items: &Expr, span: Span) -> Code {
        let words = [(); 2].map(|()| self.frame.temporary(Repr::Word).slot);
        let value = self.frame.temporary(Repr::Value).slot;
        let item_type = items.ty.item().expect("a reducer takes a collection").clone();
        let mut result = None;
        let mut step_for = |item: Code| {
            let fold = build(FoldCall { item, item_type: item_type.clone(), words, value, span });
            result = Some(fold.result);
            fold.step
        };
        let loops = match &items.kind {
            ExprKind::Comprehension(comprehension) if comprehension.key.is_none() => {
                self.clauses(&comprehension.clauses, &mut |compiler| {
                    let step = step_for(compiler.expr(&comprehension.item));
                    if comprehension.bracketed { never_stopping(step) } else { step.into_closure() }
                })
            }
            _ => {
                let source = self.source(items);
                let item = self.frame.temporary(Repr::of(&item_type));
                source.each(item, None, step_for(item.read()).into_closure(), flow::BREAK)
            }
        };
        let start: WordFn = Box::new(move |run| {
            words.iter().for_each(|word| run.words[*word] = 0);
            loops(run)
        });
        after(start, result.expect("the innermost clause has been compiled"))
    }
}

fn never_stopping(step: Word) -> WordFn {
    Box::new(move |run| step.get(run).map(|_| flow::NEXT))
}
