//! Events that wait. A waiting process is a saved frame and a note of what it waits for.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::rc::Rc;

use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::background::Job;
use super::calls::too_deep;
use super::line::Ticket;
use super::preemption::Exposure;
use super::resource::{Hold, Lane};
use super::{
    Agent, Fault, Occurrence, Outcome, Program, Resource, Run, Size, Step, Store, Tank, Value, float_text, flow,
};
use crate::diagnostic::Span;
use crate::engine::{EventId, Rank};
use crate::headroom;
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessId(NonZeroU32);

#[derive(Default)]
pub(super) struct Processes {
    slab: Vec<Process>,
    free: Vec<ProcessId>,
    /// Those whose requests were met, each with its `turn` at the time.
    pub ready: VecDeque<(ProcessId, u32)>,
    pub running: Option<ProcessId>,
    /// Whether the running one has been cancelled.
    doomed: bool,
    /// Where something has been given back, or a request withdrawn, that others may gain from.
    pub stirred: Vec<Value>,
    pub arrivals: u64,
}

pub(super) struct Process {
    pub event: EventId,
    pub place: Place,
    /// The live slots of its callers' frames, then of its own.
    pub words: SmallVec<[u64; 3]>,
    pub values: ThinVec<Value>,
    pub holds: SmallVec<[Hold; 1]>,
    pub wait: Wait,
    deadline: Option<EventId>,
    /// Changes whenever an entry in `ready` must no longer count.
    pub turn: u32,
    pub rare: Option<Box<Rare>>,
}

/// What most processes do without.
#[derive(Default)]
pub(super) struct Rare {
    /// The processes that have called this one in line, outermost first.
    pub callers: Vec<Place>,
    pub exposure: Exposure,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub routine: u32,
    pub step: u32,
    pub this: Agent,
}

impl Place {
    pub fn step(self, program: &Program) -> &Step {
        &program.routines[self.routine as usize].steps[self.step as usize]
    }
}

#[derive(Default)]
pub(super) enum Wait {
    /// It is running, or its slot is free.
    #[default]
    Nothing,
    Delay,
    /// A delay that a pre-emption has stopped, with the time that was left.
    Frozen(f64),
    Background(Job),
    Condition {
        index: u32,
        arrival: u64,
    },
    Unit(Rc<Resource>, Ticket),
    Units(Rc<Lane>, Ticket),
    Room(Rc<Store>, Ticket),
    Item(Rc<Store>, Ticket),
    Tank(Rc<Tank>, Ticket),
    /// Its wait is over, and it has yet to go on.
    Over(Delivery),
}

/// What a process finds when it goes on.
pub(super) enum Delivery {
    Success,
    GaveUp,
    /// It goes on in a `preempted` block.
    Preempted,
    Chosen(Rc<Resource>),
    Item(Rc<Store>, Value),
    Items(Rc<Store>, Value),
    Amount(Rc<Tank>, f64),
    Job(Job),
}

impl Process {
    pub fn has_lost_a_unit(&self) -> bool {
        self.rare.as_ref().is_some_and(|rare| !rare.exposure.lost.is_empty())
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.wait, Wait::Over(_)) && !self.has_lost_a_unit()
    }

    pub fn callers(&self) -> &[Place] {
        self.rare.as_ref().map_or(&[], |rare| &rare.callers)
    }

    pub fn why_not_movable(&self) -> Option<&'static str> {
        match self.wait {
            _ if self.has_lost_a_unit() => Some("is pre-empted"),
            Wait::Delay | Wait::Background(_) => None,
            Wait::Nothing => Some("runs"),
            Wait::Over(_) => Some("is about to go on"),
            _ => Some("waits for something other than a time"),
        }
    }

    /// Drops the frames above the one that has `depth` callers.
    pub fn unwind(&mut self, depth: usize, program: &Program) {
        while let Some(caller) =
            self.rare.as_mut().filter(|rare| rare.callers.len() > depth).and_then(|rare| rare.callers.pop())
        {
            self.drop_saved(self.place.step(program).live);
            self.place = caller;
        }
    }

    #[inline]
    pub fn drop_saved(&mut self, live: Size) {
        self.words.truncate(self.words.len() - live.words as usize);
        if live.values > 0 {
            self.values.truncate(self.values.len() - live.values as usize);
        }
    }
}

impl Processes {
    pub fn is_doomed(&self, process: ProcessId) -> bool {
        self.doomed && self.running == Some(process)
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Process> {
        self.slab.iter().filter(|process| !matches!(process.wait, Wait::Nothing))
    }
}

impl std::ops::Index<ProcessId> for Processes {
    type Output = Process;

    #[inline]
    fn index(&self, id: ProcessId) -> &Process {
        &self.slab[id.0.get() as usize - 1]
    }
}

impl std::ops::IndexMut<ProcessId> for Processes {
    #[inline]
    fn index_mut(&mut self, id: ProcessId) -> &mut Process {
        &mut self.slab[id.0.get() as usize - 1]
    }
}

impl Run {
    #[inline]
    pub(super) fn running(&self) -> ProcessId {
        self.processes.running.expect("only a process has waiting statements")
    }

    /// The clock has reached the start of a process, or the end of its delay.
    #[inline(never)]
    pub(super) fn start_or_wake(&mut self, event: EventId, program: &Program) -> Outcome<()> {
        let action = self.engine.action(event);
        let Some(id) = action.process else {
            let routine = program.bodies[action.body as usize].routine.expect("a process has a routine");
            let place = Place { routine, step: 0, this: action.owner };
            let id = self.new_process(event, place)?;
            self.load_arguments(event);
            return self.drive(id, place, program);
        };
        let delivery = match std::mem::take(&mut self.processes[id].wait) {
            Wait::Background(job) => Delivery::Job(job),
            _ => Delivery::Success,
        };
        self.resume(id, delivery, program)
    }

    #[inline]
    fn new_process(&mut self, event: EventId, place: Place) -> Outcome<ProcessId> {
        let processes = &mut self.processes;
        let id = match processes.free.pop() {
            Some(id) => id,
            None => {
                headroom::make_room(&mut processes.slab, 1);
                let (words, values, holds, wait) = Default::default();
                processes.slab.push(Process {
                    event,
                    place,
                    words,
                    values,
                    holds,
                    wait,
                    deadline: None,
                    turn: 0,
                    rare: None,
                });
                ProcessId(NonZeroU32::MIN.saturating_add(processes.slab.len() as u32 - 1))
            }
        };
        processes[id].event = event;
        self.engine.action_mut(event).process = Some(id);
        Ok(id)
    }

    pub(super) fn first_ready(&mut self) -> Option<ProcessId> {
        while let Some(&(id, turn)) = self.processes.ready.front() {
            if self.processes[id].turn == turn {
                return Some(id);
            }
            self.processes.ready.pop_front();
        }
        None
    }

    /// Lets a process go on whose request was met, or whose condition holds.
    #[inline(never)]
    pub(super) fn go_on(&mut self, id: ProcessId, program: &Program) -> Outcome<()> {
        let delivery = match std::mem::take(&mut self.processes[id].wait) {
            Wait::Over(delivery) => {
                self.processes.ready.pop_front();
                delivery
            }
            condition => {
                self.leave_line(id, condition);
                self.announce_waking(id);
                Delivery::Success
            }
        };
        let event = self.processes[id].event;
        self.events_fired += 1;
        self.announce(Occurrence::Fired, event, None);
        self.resume_as_current(id, delivery, program)
    }

    /// A deadline has come.
    #[inline(never)]
    pub(super) fn give_up(&mut self, deadline: EventId, program: &Program) -> Outcome<()> {
        let id = self.engine.action(deadline).process.expect("a deadline is some process's");
        self.current = Some(self.processes[id].event);
        let wait = std::mem::take(&mut self.processes[id].wait);
        self.leave_line(id, wait);
        self.pass_on()?;
        self.resume_as_current(id, Delivery::GaveUp, program)
    }

    #[inline]
    fn resume_as_current(&mut self, id: ProcessId, delivery: Delivery, program: &Program) -> Outcome<()> {
        let event = self.processes[id].event;
        self.current = Some(event);
        self.resume(id, delivery, program)?;
        self.let_go(event);
        self.current = None;
        Ok(())
    }

    #[inline]
    fn resume(&mut self, id: ProcessId, delivery: Delivery, program: &Program) -> Outcome<()> {
        let process = &mut self.processes[id];
        if process.has_lost_a_unit() {
            process.wait = Wait::Over(delivery);
            self.conditions.written = crate::types::Places::ALL;
            return Ok(());
        }
        let mut place = process.place;
        let step = place.step(program);
        place.step = step.exits[usize::from(matches!(delivery, Delivery::Preempted))];
        self.result = u64::from(!matches!(delivery, Delivery::GaveUp));
        let given = match delivery {
            Delivery::Chosen(resource) => Value::Resource(resource),
            Delivery::Item(_, item) | Delivery::Items(_, item) => item,
            Delivery::Job(job) => {
                self.join_job(job).map_err(|fault| self.trace_callers(id, place, fault.at(step.span)))?
            }
            _ => Value::None,
        };
        self.returned.set(given);
        self.restore(id, step.live);
        self.drive(id, place, program)
    }

    /// Runs the process, whose frame is in place, until it waits or ends.
    fn drive(&mut self, id: ProcessId, mut place: Place, program: &Program) -> Outcome<()> {
        (self.processes.running, self.processes.doomed) = (Some(id), false);
        let body = self.engine.action(self.processes[id].event).body;
        self.conditions.written.0 |= program.bodies[body as usize].writes.0;
        'frames: loop {
            let routine = &*program.routines[place.routine as usize];
            self.set_this(place.this);
            while let Some(step) = routine.steps.get(place.step as usize) {
                if step.waits && self.processes.doomed {
                    self.clear_frame(routine.frame);
                    break 'frames;
                }
                let exit = (step.code)(self).map_err(|fault| self.trace_callers(id, place, fault.at(step.span)))?;
                if let Some(next) = step.exits.get(exit as usize) {
                    place.step = *next;
                    continue;
                }
                self.save(id, step.live);
                if exit == flow::ENTER {
                    place = self.enter_callee(id, place, program).map_err(|fault| fault.at(step.span))?;
                    continue 'frames;
                }
                self.clear_frame(routine.frame);
                if self.processes.doomed {
                    break 'frames;
                }
                self.processes[id].place = place;
                self.processes.running = None;
                return Ok(());
            }
            self.clear_frame(routine.frame);
            let Some(caller) = self.processes[id].rare.as_mut().and_then(|rare| rare.callers.pop()) else { break };
            let call = caller.step(program);
            self.restore(id, call.live);
            place = Place { step: call.exits[0], ..caller };
        }
        self.processes.running = None;
        self.end_process(id);
        self.pass_on()
    }

    /// Asks for a call of another process, whose arguments are in the slots just past the live ones.
    #[inline]
    pub fn call_in_line(&mut self, body: usize, this: Agent) -> u64 {
        (self.result, self.this) = (body as u64, this);
        flow::ENTER
    }

    fn enter_callee(&mut self, id: ProcessId, caller: Place, program: &Program) -> Outcome<Place> {
        self.poll()?;
        let callers = &mut self.processes[id].rare.get_or_insert_default().callers;
        if callers.len() >= limits::CALL_DEPTH as usize {
            return Err(too_deep());
        }
        callers.push(caller);
        let (live, frame) = (caller.step(program).live, program.routines[caller.routine as usize].frame);
        self.words.frame(frame.words as usize).copy_within(live.words as usize.., 0);
        self.values.frame(frame.values as usize).rotate_left(live.values as usize);
        let callee = &program.bodies[self.result as usize];
        let arguments = callee.heading.value_parameters();
        self.values.frame(frame.values as usize)[arguments..].fill(Value::None);
        Ok(Place { routine: callee.routine.expect("a process has a routine"), step: 0, this: self.this })
    }

    #[cold]
    fn trace_callers(&self, id: ProcessId, mut place: Place, mut fault: Fault) -> Fault {
        for caller in self.processes[id].callers().iter().rev() {
            fault =
                fault.called_from(self.program.routines[place.routine as usize].body, caller.step(&self.program).span);
            place = *caller;
        }
        fault
    }

    #[inline(always)]
    fn save(&mut self, id: ProcessId, live: Size) {
        let process = &mut self.processes[id];
        for word in self.words.frame(live.words as usize) {
            process.words.push(*word);
        }
        if live.values > 0 {
            if process.values.is_empty() {
                process.values.reserve_exact(live.values as usize);
            }
            process.values.extend(self.values.frame(live.values as usize).iter_mut().map(std::mem::take));
        }
    }

    #[inline(always)]
    fn restore(&mut self, id: ProcessId, live: Size) {
        let process = &mut self.processes[id];
        for slot in self.words.frame(live.words as usize).iter_mut().rev() {
            *slot = process.words.pop().unwrap_or_default();
        }
        if live.values > 0 {
            for slot in self.values.frame(live.values as usize).iter_mut().rev() {
                slot.set(process.values.pop().unwrap_or_default());
            }
        }
    }

    /// Whether `item` passes the condition or filter that a waiting process has stopped at.
    pub(super) fn passes_test(&mut self, id: ProcessId, item: &Value) -> Outcome<bool> {
        let program = Rc::clone(&self.program);
        let place = self.processes[id].place;
        let step = place.step(&program);
        let test = step.test.as_ref().expect("it waits on a test");
        self.detached(|run| {
            let Process { words, values, .. } = &run.processes[id];
            let (word_count, value_count) = (step.live.words as usize, step.live.values as usize);
            run.words.frame(word_count).copy_from_slice(&words[words.len() - word_count..]);
            run.values.frame(value_count).clone_from_slice(&values[values.len() - value_count..]);
            run.set_this(place.this);
            let verdict = test.call(run, item);
            run.clear_frame(program.routines[place.routine as usize].frame);
            Ok(verdict?.word() != 0)
        })
    }

    #[inline]
    pub fn wait_for(&mut self, delay: f64) -> Outcome<u64> {
        self.sleep(delay, Wait::Delay)
    }

    #[inline]
    pub(super) fn sleep(&mut self, delay: f64, wait: Wait) -> Outcome<u64> {
        let id = self.running();
        self.engine.book_after(self.processes[id].event, delay).map_err(|error| self.refused(error))?;
        self.processes[id].wait = wait;
        Ok(flow::WAIT)
    }

    /// Makes the running process wait, for at most `within`.
    #[inline]
    pub(super) fn block(&mut self, wait: Wait, within: f64, place: Span) -> Outcome<u64> {
        let id = self.running();
        self.processes[id].wait = wait;
        if within < f64::INFINITY {
            self.set_deadline(id, within, place)?;
        }
        Ok(flow::WAIT)
    }

    fn set_deadline(&mut self, id: ProcessId, within: f64, place: Span) -> Outcome<()> {
        let event = self.processes[id].event;
        let action = super::schedule::Action::deadline(id, place, self.now());
        let deadline = self.engine.create(action, Rank::GIVE_UP, self.engine.is_passive(event));
        self.processes[id].deadline = Some(deadline);
        self.engine.book_after(deadline, within).map_err(|error| self.refused(error))
    }

    /// Refuses a `within` that is no delay.
    #[inline]
    pub fn check_patience(within: f64) -> Outcome<f64> {
        if within >= 0.0 {
            return Ok(within);
        }
        Err(Fault::new("`within` takes a delay of 0 or more").label(format!("this is {}", float_text(within))))
    }

    #[inline]
    fn drop_deadline(&mut self, id: ProcessId) {
        if let Some(deadline) = self.processes[id].deadline.take() {
            self.engine.free(deadline);
        }
    }

    /// Ends the wait of a process that has left its line. It goes on after the running event.
    #[inline]
    pub(super) fn deliver(&mut self, id: ProcessId, delivery: Delivery) {
        self.drop_deadline(id);
        self.processes[id].wait = Wait::Over(delivery);
        self.make_ready(id);
    }

    #[inline]
    pub(super) fn make_ready(&mut self, id: ProcessId) {
        let process = &mut self.processes[id];
        process.turn = process.turn.wrapping_add(1);
        if process.is_ready() {
            let entry = (id, process.turn);
            self.processes.ready.push_back(entry);
            self.announce_waking(id);
        }
    }

    /// Undoes a wait, returning anything that was passed to the process. `pass_on` must follow.
    pub(super) fn leave_line(&mut self, id: ProcessId, wait: Wait) {
        self.drop_deadline(id);
        let process = &mut self.processes[id];
        process.turn = process.turn.wrapping_add(1);
        match wait {
            Wait::Delay | Wait::Background(_) => drop(self.engine.unbook(process.event)),
            Wait::Condition { index, arrival } => self.conditions.leave(index as usize, arrival),
            Wait::Unit(resource, ticket) => self.leave_resource(&resource, ticket),
            Wait::Units(lane, ticket) => self.leave_lane(&lane, ticket),
            Wait::Room(store, ticket) | Wait::Item(store, ticket) => self.leave_store(&store, ticket),
            Wait::Tank(tank, ticket) => self.leave_tank(tank, ticket),
            Wait::Over(Delivery::Item(store, item)) => self.return_items(store, &Value::list([item])),
            Wait::Over(Delivery::Items(store, items)) => self.return_items(store, &items),
            Wait::Over(Delivery::Amount(tank, amount)) => self.return_amount(tank, amount),
            Wait::Nothing | Wait::Frozen(_) | Wait::Over(_) => {}
        }
    }

    pub(super) fn cancel_process(&mut self, id: ProcessId) {
        if self.processes.running == Some(id) {
            self.processes.doomed = true;
        } else {
            self.end_process(id);
        }
    }

    /// `pass_on` must follow.
    #[inline]
    fn end_process(&mut self, id: ProcessId) {
        if !matches!(self.processes[id].wait, Wait::Nothing) {
            let wait = std::mem::take(&mut self.processes[id].wait);
            self.leave_line(id, wait);
        }
        if !self.processes[id].holds.is_empty() {
            self.give_back(id, |_| true);
        }
        let process = &mut self.processes[id];
        process.words.clear();
        process.values.clear();
        if let Some(rare) = &mut process.rare {
            rare.callers.clear();
            rare.exposure.guards.clear();
        }
        self.engine.action_mut(process.event).process = None;
        self.processes.free.push(id);
    }

    /// Passes whatever has been given back to those who wait for it.
    #[inline(always)]
    pub(super) fn pass_on(&mut self) -> Outcome<()> {
        if self.processes.stirred.is_empty() { Ok(()) } else { self.serve_stirred() }
    }

    #[inline(never)]
    fn serve_stirred(&mut self) -> Outcome<()> {
        let mut stirred = std::mem::take(&mut self.processes.stirred);
        self.serve_resources(&stirred);
        for object in stirred.drain(..) {
            match object {
                Value::Store(store) => self.serve_store(&store)?,
                Value::Tank(tank) => self.serve_tank(&tank),
                _ => {}
            }
        }
        self.processes.stirred = stirred;
        Ok(())
    }
}
