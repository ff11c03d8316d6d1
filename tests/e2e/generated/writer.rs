//! Writes random, well-typed expressions and statements by filling the holes of forms.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::forms::{FORMS, Form, Gives, Right, is_name};
use super::types::{Bindings, Type};

/// Stands before each statement at which one variant of the program waits for no time.
pub const SEAM: char = '¶';

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub assignable: bool,
    pub local: bool,
}

#[derive(Clone)]
pub struct Routine {
    pub name: String,
    /// As a `call` hole names it.
    pub kind: &'static str,
    pub agent: Option<Type>,
    /// Each with whether it has a default.
    pub parameters: Vec<(Variable, bool)>,
    pub result: Type,
}

/// Where the code being written stands.
#[derive(Clone, Default)]
pub struct Place {
    pub rights: Vec<Right>,
    pub variables: Vec<Variable>,
    pub agent: Option<Type>,
    /// Levels of nesting left.
    pub depth: u32,
    pub in_loop: bool,
    /// A statement that leaves the body, as a template.
    pub exit: Option<String>,
    pub has_seams: bool,
}

impl Place {
    fn may(&self, right: Right) -> bool {
        right == Right::Leaf || self.rights.contains(&right)
    }

    fn inside_expression(&self) -> Place {
        let rights = self.rights.iter().copied().filter(|right| *right != Right::Waits).collect();
        Place { rights, has_seams: false, ..self.clone() }
    }

    /// For code that runs later, on copies of the locals.
    fn detached(&self, rights: &[Right]) -> Place {
        let mut place = Place { rights: rights.into(), in_loop: false, exit: None, has_seams: false, ..self.clone() };
        place.variables.iter_mut().for_each(|variable| variable.assignable &= !variable.local);
        place
    }

    fn visible(&self) -> impl Iterator<Item = &Variable> {
        let can_name = |variable: &Variable| variable.local || self.may(Right::Reads);
        self.variables.iter().filter(move |it| self.may(Right::Acts) || (can_name(it) && it.ty.is_plain()))
    }
}

/// What the holes of one form share.
#[derive(Default)]
struct Filling {
    bindings: Bindings,
    fresh: [String; 2],
    chosen: Vec<(String, String)>,
    declared: Vec<Variable>,
}

pub struct Writer {
    random: SplitMix64,
    names: u32,
    /// The types that this program uses. They are few, so that variables and routines of a wanted type exist.
    pub types: Vec<Type>,
    pub routines: Vec<Routine>,
}

pub const EVENT: &[Right] = &[Right::Pure, Right::Reads, Right::Changes, Right::Acts];
pub const TASK: &[Right] = &[Right::Pure, Right::Reads, Right::Changes, Right::Acts, Right::Fired];
pub const PROCESS: &[Right] = &[Right::Pure, Right::Reads, Right::Changes, Right::Acts, Right::Fired, Right::Waits];

impl Writer {
    pub fn new(seed: u64) -> Writer {
        Writer { random: SplitMix64::seed_from_u64(seed), names: 0, types: Vec::new(), routines: Vec::new() }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.random.next_u64() % bound as u64) as usize
    }

    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn some_type(&mut self, class: char, plain: bool) -> Type {
        let fitting = self.types.iter().filter(|ty| ty.is_in(class) && (!plain || ty.is_plain()));
        self.pick(fitting.cloned().collect::<Vec<_>>()).unwrap_or(Type::Letter(class))
    }

    pub fn expression(&mut self, ty: &Type, place: &Place) -> String {
        let mut place = place.inside_expression();
        let is_leaf = place.depth == 0 || self.below(3) == 0;
        if is_leaf
            && self.below(4) > 0
            && let Some(known) = self.pick(place.visible().filter(|it| it.ty == *ty))
        {
            return format!("‹{}›", known.name);
        }
        loop {
            let forms = FORMS.iter().filter(|form| place.may(form.needs) && (form.needs == Right::Leaf) == is_leaf);
            let (form, bindings) = self.pick(forms.filter_map(|form| giving(form, ty))).expect("a form for each type");
            if let Some(text) = self.fill(form.template, bindings, &mut place) {
                return text;
            }
        }
    }

    /// An expression for a place that expects `ty`, and so converts it or tells its type.
    pub fn fitting(&mut self, ty: &Type, place: &Place) -> String {
        match (ty, ty.empty(), self.below(6)) {
            (_, Some(empty), 0) => empty.into(),
            (Type::Optional(item), _, 1 | 2) => self.fitting(item, place),
            (Type::Letter('F'), _, 0) => self.expression(&Type::Letter('I'), place),
            _ => self.expression(ty, place),
        }
    }

    /// Adds the variables that they declare to `place`.
    pub fn statements(&mut self, count: usize, place: &mut Place) -> String {
        let seam = if place.has_seams { SEAM.to_string() } else { String::new() };
        (0..count).map(|_| format!("\n{seam}{}", self.named("do", place))).collect::<String>() + "\n"
    }

    fn block(&mut self, place: &mut Place) -> String {
        let count = if place.depth == 0 { 0 } else { 1 + self.below(2) };
        self.statements(count, place)
    }

    fn named(&mut self, name: &str, place: &mut Place) -> String {
        loop {
            let forms = FORMS.iter().filter(|form| matches!(form.gives, Gives::Named(known) if known == name));
            let form = self.pick(forms.filter(|form| place.may(form.needs))).expect("a form for each name");
            if let Some(text) = self.fill(form.template, Bindings::new(), place) {
                return text;
            }
        }
    }

    /// None if the form needs a variable, a routine or a jump that `place` does not have.
    pub fn fill(&mut self, template: &str, bindings: Bindings, place: &mut Place) -> Option<String> {
        let mut filling = Filling { bindings, fresh: [self.fresh("x"), self.fresh("y")], ..Filling::default() };
        let mut inside = Place { depth: place.depth.saturating_sub(1), ..place.clone() };
        // No jump may leave a comprehension.
        if template.contains(" for `x`") {
            (inside.exit, inside.in_loop) = (None, false);
        }
        let mut pieces: Vec<String> = template.split('`').map(String::from).collect();
        // Holes that choose among what exists go first, since they settle what the letters stand for.
        let mut holes: Vec<usize> = (1..pieces.len()).step_by(2).collect();
        holes.sort_by_key(|&at| {
            ["$", "=", "on ", "call "].iter().position(|it| pieces[at].starts_with(it)).unwrap_or(4)
        });
        for at in holes {
            pieces[at] = self.hole(&pieces[at], &mut filling, inside.clone())?;
        }
        place.variables.append(&mut filling.declared);
        let text = pieces.concat();
        Some(if template.contains("\"{") { text.replace('\n', ";") } else { text })
    }

    fn resolve(&mut self, pattern: &str, filling: &mut Filling, place: &Place) -> Type {
        let plain = !place.may(Right::Acts);
        let mut meaning = |class| filling.bindings.entry(class).or_insert_with(|| self.some_type(class, plain)).clone();
        Type::parse(pattern).substitute(&mut meaning)
    }

    fn hole(&mut self, hole: &str, filling: &mut Filling, mut place: Place) -> Option<String> {
        let (hole, binders) = hole.split_once('|').unwrap_or((hole, ""));
        for (name, pattern) in filling.fresh.clone().into_iter().zip(binders.split_terminator(',')) {
            let ty = self.resolve(pattern, filling, &place);
            place.variables.push(Variable { name, ty, assignable: false, local: true });
        }
        Some(match hole.split(' ').collect::<Vec<_>>()[..] {
            ["x"] => filling.fresh[0].clone(),
            ["y"] => filling.fresh[1].clone(),
            ["owner"] => if place.agent.is_some() { "self.alive" } else { "true" }.into(),
            ["block"] => self.block(&mut place),
            ["loop"] => self.block(&mut Place { in_loop: true, ..place }),
            [kind @ ("task" | "job")] => {
                let mut place = place.detached(if kind == "task" { TASK } else { PROCESS });
                place.exit = Some("return".into());
                format!("if spent() {{ return }}{}", self.block(&mut place))
            }
            ["jump"] => {
                let in_loop = ["break", "continue"].map(String::from).into_iter().filter(|_| place.in_loop);
                let jump = self.pick(in_loop.chain(place.exit.take()))?;
                self.fill(&jump, Bindings::new(), &mut place)?
            }
            ["value", pattern] => {
                let ty = self.resolve(pattern, filling, &place);
                self.block(&mut place) + &self.expression(&ty, &place)
            }
            [word @ ("let" | "var"), pattern] => {
                let (name, ty) = (self.fresh("v"), self.resolve(pattern, filling, &place));
                filling.declared.push(Variable { name: name.clone(), ty, assignable: word == "var", local: true });
                name
            }
            ["call", kind, result] => self.call(kind, None, result, filling, &place)?,
            ["on", kind, result] => {
                let agent = self.resolve("A", filling, &place);
                self.call(kind, Some(agent), result, filling, &place)?
            }
            [name] if is_name(name) => self.named(name, &mut place),
            _ if hole.starts_with(['$', '=']) => self.variable(hole, filling, &place)?,
            _ => {
                let ty = self.resolve(hole.trim_start_matches(['#', '~', '?']), filling, &place);
                if !binders.is_empty() {
                    place = place.detached(&place.rights);
                }
                match &hole[..1] {
                    "#" => ty.to_string(),
                    "~" => self.fitting(&ty, &place),
                    "?" => self.expression(&ty, &place.detached(&[Right::Pure, Right::Reads])),
                    _ => self.expression(&ty, &place),
                }
            }
        })
    }

    fn variable(&mut self, hole: &str, filling: &mut Filling, place: &Place) -> Option<String> {
        if let Some((_, name)) = filling.chosen.iter().find(|(known, _)| known == hole) {
            return Some(name.clone());
        }
        let pattern = Type::parse(&hole[1..]);
        let can_assign = |variable: &Variable| variable.assignable && (variable.local || place.may(Right::Acts));
        let usable = place.visible().filter(|variable| hole.starts_with('$') || can_assign(variable));
        let variable = self.pick(usable.filter(|it| pattern.matches(&it.ty, &mut filling.bindings.clone())))?;
        pattern.matches(&variable.ty, &mut filling.bindings);
        filling.chosen.push((hole.into(), variable.name.clone()));
        Some(variable.name.clone())
    }

    /// Some arguments by position, and the rest by name in any order, or left to their defaults.
    fn call(
        &mut self,
        kind: &str,
        agent: Option<Type>,
        result: &str,
        filling: &mut Filling,
        place: &Place,
    ) -> Option<String> {
        let result = Type::parse(result);
        let fitting = self.routines.iter().filter(|it| {
            it.kind == kind && it.agent == agent && result.matches(&it.result, &mut filling.bindings.clone())
        });
        let routine = self.pick(fitting.cloned().collect::<Vec<_>>()).filter(|_| kind != "step" || place.has_seams)?;
        result.matches(&routine.result, &mut filling.bindings);
        let positional = self.below(routine.parameters.len() + 1);
        let mut arguments = Vec::new();
        for (at, (parameter, has_default)) in routine.parameters.iter().enumerate() {
            let value = self.fitting(&parameter.ty, place);
            if at < positional {
                arguments.push(value);
            } else if !has_default || self.below(2) == 0 {
                let among_named = self.below(arguments.len() - positional + 1);
                arguments.insert(positional + among_named, format!("{} = {value}", parameter.name));
            }
        }
        Some(format!("{}({})", routine.name, arguments.join(", ")))
    }
}

fn giving<'f>(form: &'f Form, ty: &Type) -> Option<(&'f Form, Bindings)> {
    let mut bindings = Bindings::new();
    matches!(&form.gives, Gives::Value(pattern) if pattern.matches(ty, &mut bindings)).then_some((form, bindings))
}
