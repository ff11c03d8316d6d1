//! Cuts the body of a process into steps. Whatever holds no waiting statement stays one closure.

use std::rc::Rc;

use super::Compiler;
use super::collections::{list_of, range_length};
use super::loops::Source;
use super::statements::returning;
use super::steps::{Exits, Label, Steps};
use super::variables::store;
use crate::check::tree::{Binding, Block, Expr, ExprKind, Statement, StatementKind, Target, Use};
use crate::runtime::{Agent, Code, List, Repr, Routine, Value, Variable, Word, WordFn, flow};

impl Compiler<'_> {
    pub fn routine(&mut self, statements: &[Statement]) -> Routine {
        let mut steps = Steps::new(self.model.bodies[self.frame.body].span);
        self.lay_all(statements, &mut steps);
        Routine { body: self.frame.body, frame: self.frame.size, steps: steps.finish() }
    }

    fn waits(&self, statement: &Statement) -> bool {
        match &statement.kind {
            StatementKind::Use(_) => true,
            StatementKind::Expr(value) | StatementKind::Assign { value, .. } | StatementKind::Return(Some(value)) => {
                self.holds_a_wait(value)
            }
            StatementKind::While { body, .. } | StatementKind::For { body, .. } => body.iter().any(|it| self.waits(it)),
            _ => false,
        }
    }

    fn holds_a_wait(&self, expr: &Expr) -> bool {
        let in_block = |block: &Block| {
            block.statements.iter().any(|it| self.waits(it)) || block.value.iter().any(|it| self.holds_a_wait(it))
        };
        match &expr.kind {
            ExprKind::Wait(_) => true,
            ExprKind::Call(call) => self.model.facts[call.body].waits,
            ExprKind::If { branches, otherwise } => branches.iter().map(|it| &it.1).chain(otherwise).any(in_block),
            ExprKind::Match { arms, .. } => arms.iter().map(|it| &it.1).any(in_block),
            ExprKind::Block(block) => in_block(block),
            _ => false,
        }
    }

    fn lay_all(&mut self, statements: &[Statement], steps: &mut Steps) {
        self.scoped(|compiler| statements.iter().for_each(|statement| compiler.lay(statement, steps)));
    }

    fn lay(&mut self, statement: &Statement, steps: &mut Steps) {
        if !self.waits(statement) {
            return steps.statement(self.statement(statement));
        }
        steps.span = statement.span;
        match &statement.kind {
            StatementKind::Assign { target: Target::Local(local), value } => {
                let given = self.lay_wait(value, steps);
                steps.statement(store(self.local(*local), given));
            }
            StatementKind::Return(Some(value)) => {
                let given = self.lay_wait(value, steps);
                steps.statement(returning(given));
            }
            StatementKind::Expr(expr) => self.lay_expr(expr, steps),
            StatementKind::While { condition, body } => self.lay_loop(body, steps, |compiler, steps| {
                let test = compiler.settled(steps, |compiler| compiler.word(condition));
                Box::new(move |run| run.poll().and_then(|()| test.get(run)))
            }),
            StatementKind::For { binding, body } => self.scoped(|compiler| {
                let advance = compiler.start_loop(binding, steps);
                compiler.lay_loop(body, steps, |_, _| advance);
            }),
            StatementKind::Use(using) => self.scoped(|compiler| compiler.lay_use(using, steps)),
            _ => unreachable!("the checker allows no wait here"),
        }
    }

    fn lay_expr(&mut self, expr: &Expr, steps: &mut Steps) {
        match &expr.kind {
            _ if !self.holds_a_wait(expr) => steps.statement(self.catching_jumps(|compiler| compiler.effect(expr))),
            ExprKind::Block(block) => self.lay_block(block, steps),
            ExprKind::If { branches, otherwise } => {
                let end = steps.label();
                for (condition, block) in branches {
                    let test = self.settled(steps, |compiler| compiler.word(condition));
                    self.lay_branch(test.into_closure(), block, end, steps);
                }
                otherwise.iter().for_each(|block| self.lay_block(block, steps));
                steps.place(end);
            }
            ExprKind::Match { subject, arms } => {
                // No wait comes between setting the slot and its last test, so the arms may use it again.
                let arm = self.scoped(|compiler| {
                    let arm = compiler.frame.temporary(Repr::Word);
                    steps.statement(
                        compiler.catching_jumps(|it| store(arm, Code::Word(it.arm_for(subject, arms), arm.repr))),
                    );
                    arm.slot
                });
                let end = steps.label();
                for (position, (_, block)) in (0..).zip(arms) {
                    self.lay_branch(Box::new(move |run| Ok(u64::from(run.words[arm] == position))), block, end, steps);
                }
                steps.place(end);
            }
            _ => _ = self.lay_wait(expr, steps),
        }
    }

    fn lay_branch(&mut self, test: WordFn, block: &Block, end: Label, steps: &mut Steps) {
        let otherwise = steps.label();
        steps.unless(test, otherwise);
        self.lay_block(block, steps);
        steps.go_to(end, otherwise);
    }

    fn lay_block(&mut self, block: &Block, steps: &mut Steps) {
        self.scoped(|compiler| {
            block.statements.iter().for_each(|statement| compiler.lay(statement, steps));
            block.value.iter().for_each(|value| compiler.lay_expr(value, steps));
        });
    }

    /// A test's step has no exits for jumps, so a condition that can jump is evaluated in the step before it.
    fn settled(&mut self, steps: &mut Steps, compile: impl FnOnce(&mut Self) -> Word) -> Word {
        self.frame.jumps = false;
        let word = compile(self);
        if !self.frame.jumps {
            return word;
        }
        let truth = self.scoped(|compiler| compiler.frame.temporary(Repr::Word));
        steps.statement(self.catching_jumps(|compiler| {
            compiler.frame.jumps = true;
            store(truth, Code::Word(word, truth.repr))
        }));
        Word::Slot(truth.slot)
    }

    fn lay_loop(&mut self, body: &[Statement], steps: &mut Steps, test: impl FnOnce(&mut Self, &mut Steps) -> WordFn) {
        let (head, end, outer) = (steps.label(), steps.label(), steps.exits());
        steps.place(head);
        let test = test(self, steps);
        steps.unless(test, end);
        steps.set_exits(Exits { on_break: end, on_continue: head, ..outer });
        self.lay_all(body, steps);
        steps.set_exits(outer);
        steps.go_to(head, end);
    }

    /// Lays down the start of a `for` loop, and gives the test that moves it to its next item.
    fn start_loop(&mut self, binding: &Binding, steps: &mut Steps) -> WordFn {
        let mut cursor = None;
        steps.statement(self.catching_jumps(|compiler| {
            let source = compiler.source(&binding.source);
            let (item, extra) = (compiler.local(binding.item), binding.extra.map(|extra| compiler.local(extra)));
            let (start, advance) = match source {
                Source::Range { from, to, inclusive } => {
                    counting(from, to, inclusive, item, extra, compiler.frame.temporary(Repr::Word))
                }
                source => draining(source, item, extra, compiler.frame.temporary(Repr::Value)),
            };
            cursor = Some(advance);
            start
        }));
        cursor.expect("the loop has been compiled")
    }

    fn lay_use(&mut self, using: &Use, steps: &mut Steps) {
        let (arrival, outer) = (self.frame.temporary(Repr::Word).slot, steps.exits());
        let give_back = || -> WordFn { Box::new(move |run| run.end_use(run.words[arrival]).map(|()| flow::NEXT)) };
        let [preempted, gave_up, end, on_break, on_continue, on_return] = [(); 6].map(|()| steps.label());
        self.lay_request(using, arrival, using.preempted.as_ref().map(|_| preempted), steps);
        if using.terms.within.is_some() {
            steps.unless(Box::new(|run| Ok(run.result)), gave_up);
        }
        steps.set_exits(Exits { on_break, on_continue, on_return });
        self.lay_all(&using.body, steps);
        steps.set_exits(outer);
        let ways_out = [(end, on_break), (outer.on_break, on_continue), (outer.on_continue, on_return)];
        for (target, following) in ways_out.into_iter().chain([(outer.on_return, gave_up)]) {
            steps.statement(give_back());
            steps.go_to(target, following);
        }
        steps.statement(give_back());
        self.lay_all(&using.otherwise, steps);
        steps.go_to(end, preempted);
        self.lay_all(using.preempted.as_deref().unwrap_or_default(), steps);
        steps.place(end);
    }
}

/// The start and the advance of a loop over a range. Its variables cannot be assigned to, so they keep its place.
fn counting(
    from: Word,
    to: Word,
    inclusive: bool,
    item: Variable,
    extra: Option<Variable>,
    left: Variable,
) -> (WordFn, WordFn) {
    let counters = move || std::iter::once(item).chain(extra).map(|counter| counter.slot);
    let start: WordFn = Box::new(move |run| {
        let (from, to) = (from.get(run)?, to.get(run)?);
        run.words[left.slot] = range_length(from, to, inclusive);
        counters().zip([from, 0]).for_each(|(counter, first)| run.words[counter] = first.wrapping_sub(1));
        Ok(flow::NEXT)
    });
    let advance: WordFn = Box::new(move |run| {
        let Some(fewer) = run.words[left.slot].checked_sub(1) else { return Ok(0) };
        run.words[left.slot] = fewer;
        counters().for_each(|counter| run.words[counter] = run.words[counter].wrapping_add(1));
        run.poll().map(|()| 1)
    });
    (start, advance)
}

/// The same for a collection. It is copied as each item, its position or value, and whether it was a living agent.
fn draining(source: Source, item: Variable, extra: Option<Variable>, rest: Variable) -> (WordFn, WordFn) {
    let start: WordFn = Box::new(move |run| {
        let entries = source.entries(run)?;
        let length = entries.len();
        let copy = entries.into_iter().flat_map(|(it, extra)| {
            let was_alive = item.repr == Repr::Agent && run.is_alive(Agent(it.word()));
            [it, extra, Value::Word(was_alive.into())]
        });
        let copy = list_of(length, copy)?;
        run.values[rest.slot].set(copy);
        Ok(flow::NEXT)
    });
    let advance: WordFn = Box::new(move |run| {
        let rest = run.values[rest.slot].get::<Rc<List>>().clone();
        let mut rest = rest.write();
        while let [Some(it), Some(other), Some(was_alive)] = [(); 3].map(|()| rest.pop_front()) {
            if was_alive.word() == 0 || run.is_alive(Agent(it.word())) {
                item.set(run, &it);
                extra.inspect(|extra| extra.set(run, &other));
                return run.poll().map(|()| 1);
            }
        }
        Ok(0)
    });
    (start, advance)
}
