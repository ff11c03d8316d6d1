//! Resources: who holds their units, and who gets the next.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use ordered_float::NotNan;

use super::line::{Line, Ticket};
use super::measured::Restart;
use super::preemption::Holders;
use super::process::{Delivery, ProcessId, Wait};
use super::{Fault, Measured, Outcome, Run, Value, flow};
use crate::diagnostic::Span;
use crate::stats::TimeIntegral;

pub type Resource = Measured<Units>;

pub struct Units {
    pub capacity: i64,
    pub in_use: i64,
    pub queued: i64,
    /// Requests for this resource alone.
    pub(super) line: Line<Waiter>,
    /// The joint and either-of requests that name it.
    pub(super) lanes: Vec<Weak<Lane>>,
    /// Present when it is pre-emptive.
    pub(super) holders: Option<Holders>,
    busy: TimeIntegral,
    available: TimeIntegral,
    queue: TimeIntegral,
    waited: f64,
    grants: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Waiter {
    pub process: ProcessId,
    /// NaN for a pre-empted holder, whose wait is no first wait.
    pub since: f64,
}

/// The requests for one list of resources. If the first cannot be met nor can the rest, so they cost nothing.
pub(super) struct Lane {
    resources: Vec<Rc<Resource>>,
    any: bool,
    pub line: RefCell<Line<Waiter>>,
}

/// A request that could be granted, with the resource that has come free and any lane that it waits in.
type Candidate<'a> = (Ticket, Waiter, &'a Rc<Resource>, Option<Rc<Lane>>);

/// A unit that a process holds, or has been pre-empted from.
pub(super) struct Hold {
    pub resource: Rc<Resource>,
    /// Of the request that got it.
    pub arrival: u64,
}

/// The terms of one request.
#[derive(Clone, Copy)]
pub struct Request {
    pub(super) ticket: Ticket,
    pub(super) within: f64,
    pub(super) place: Span,
}

impl Request {
    /// Tells this request from all others.
    pub fn arrival(&self) -> u64 {
        self.ticket.arrival
    }
}

impl Restart for Units {
    fn restart(&mut self, now: f64) {
        [&mut self.busy, &mut self.available, &mut self.queue].into_iter().for_each(|integral| integral.reset(now));
        (self.waited, self.grants) = (0.0, 0);
    }
}

impl Units {
    pub fn new(capacity: i64, preemptive: bool, now: f64) -> Units {
        Units {
            capacity,
            in_use: 0,
            queued: 0,
            line: Line::default(),
            lanes: Vec::new(),
            holders: preemptive.then(Holders::default),
            busy: TimeIntegral::new(0.0, now),
            available: TimeIntegral::new(capacity as f64, now),
            queue: TimeIntegral::new(0.0, now),
            waited: 0.0,
            grants: 0,
        }
    }

    pub fn utilization(&self, now: f64) -> f64 {
        let available = self.available.integral(now);
        if available > 0.0 { self.busy.integral(now) / available } else { 0.0 }
    }

    pub fn mean_queued(&self, now: f64) -> f64 {
        self.queue.mean(now)
    }

    pub fn mean_wait(&self) -> Option<f64> {
        (self.grants > 0).then(|| self.waited / self.grants as f64)
    }

    #[inline]
    fn free(&self) -> i64 {
        self.capacity - self.in_use
    }

    #[inline]
    pub(super) fn add_in_use(&mut self, change: i64, now: f64) {
        self.in_use += change;
        self.busy.set(self.in_use as f64, now);
        let available = self.capacity.max(self.in_use) as f64;
        if available != self.available.value() {
            self.available.set(available, now);
        }
    }

    #[inline]
    pub(super) fn add_queued(&mut self, change: i64, now: f64) {
        self.queued += change;
        self.queue.set(self.queued as f64, now);
    }

    #[inline]
    fn count_grant(&mut self, since: f64, now: f64) {
        self.waited += now - since;
        self.grants += 1;
    }
}

impl Lane {
    /// Each resource once.
    fn distinct(&self) -> impl Iterator<Item = &Rc<Resource>> {
        distinct(&self.resources)
    }
}

fn distinct(resources: &[Rc<Resource>]) -> impl Iterator<Item = &Rc<Resource>> {
    let is_first =
        |(i, resource): &(usize, &Rc<Resource>)| !resources[..*i].iter().any(|other| Rc::ptr_eq(other, resource));
    resources.iter().enumerate().filter(is_first).map(|(_, resource)| resource)
}

impl Run {
    #[inline]
    pub fn request(&mut self, priority: f64, within: f64, place: Span) -> Outcome<Request> {
        let priority = NotNan::new(priority).map_err(|_| Fault::new("a priority must be a number, and this is NaN"))?;
        self.processes.arrivals += 1;
        let ticket = Ticket { priority, arrival: self.processes.arrivals };
        Ok(Request { ticket, within: Run::check_patience(within)?, place })
    }

    /// Goes on from a waiting statement that did not have to wait.
    #[inline]
    pub(super) fn succeed(&mut self) -> Outcome<u64> {
        self.result = 1;
        Ok(flow::NEXT)
    }

    #[inline]
    pub fn acquire(&mut self, resource: Rc<Resource>, request: Request) -> Outcome<u64> {
        let waiter = Waiter { process: self.running(), since: self.now() };
        let mut units = resource.get(self.epoch);
        if units.free() <= 0 {
            let Some(loser) = units.holders.as_ref().and_then(|it| it.loser(request.ticket, waiter.process)) else {
                units.line.join(request.ticket, waiter);
                units.add_queued(1, waiter.since);
                drop(units);
                return self.block(Wait::Unit(resource, request.ticket), request.within, request.place);
            };
            drop(units);
            self.take_unit(resource.clone(), request.ticket, waiter);
            self.preempt(&resource, loser);
            self.pass_on()?;
        } else {
            drop(units);
            self.take_unit(resource, request.ticket, waiter);
        }
        self.succeed()
    }

    /// Asks for a unit of each of `resources`, or with `any` of one of them.
    pub fn acquire_several(&mut self, resources: &[Rc<Resource>], any: bool, request: Request) -> Outcome<u64> {
        match resources {
            [] => return Err(Fault::new("`acquire any` needs at least one resource, and this list is empty")),
            [only] => {
                self.returned = Value::Resource(only.clone());
                return self.acquire(only.clone(), request);
            }
            _ if resources.iter().any(|resource| resource.get(self.epoch).holders.is_some()) => {
                let fault = Fault::new("a pre-emptive resource cannot be asked for together with another");
                return Err(fault.help("ask for them one after the other"));
            }
            _ => {}
        }
        let waiter = Waiter { process: self.running(), since: self.now() };
        if let Some(granted) = self.grantable(resources, any) {
            self.take_units(granted, request.ticket, waiter);
            self.returned = Value::Resource(granted[0].clone());
            return self.succeed();
        }
        let lane = self.lane_for(resources, any);
        lane.line.borrow_mut().join(request.ticket, waiter);
        lane.distinct().for_each(|resource| resource.get(self.epoch).add_queued(1, waiter.since));
        self.block(Wait::Units(lane, request.ticket), request.within, request.place)
    }

    fn lane_for(&self, resources: &[Rc<Resource>], any: bool) -> Rc<Lane> {
        let matches = |lane: &Rc<Lane>| {
            lane.any == any && lane.resources.iter().map(Rc::as_ptr).eq(resources.iter().map(Rc::as_ptr))
        };
        let quietest = resources.iter().min_by_key(|resource| resource.get(self.epoch).lanes.len());
        let known = quietest.and_then(|it| it.get(self.epoch).lanes.iter().filter_map(Weak::upgrade).find(matches));
        known.unwrap_or_else(|| {
            let lane = Rc::new(Lane { resources: resources.to_vec(), any, line: RefCell::default() });
            for resource in lane.distinct() {
                let lanes = &mut resource.get(self.epoch).lanes;
                if lanes.len() == lanes.capacity() {
                    lanes.retain(|lane| lane.strong_count() > 0);
                    lanes.reserve(lanes.len());
                }
                lanes.push(Rc::downgrade(&lane));
            }
            lane
        })
    }

    /// The units that a request for `resources` would get now, if it can be met.
    fn grantable<'a>(&self, resources: &'a [Rc<Resource>], any: bool) -> Option<&'a [Rc<Resource>]> {
        let free = |resource: &Rc<Resource>| resource.get(self.epoch).free();
        if any {
            return resources.iter().find(|resource| free(resource) > 0).map(std::slice::from_ref);
        }
        let wanted = |resource| resources.iter().filter(|other| Rc::ptr_eq(other, resource)).count() as i64;
        resources.iter().all(|resource| free(resource) >= wanted(resource)).then_some(resources)
    }

    #[inline]
    fn take_unit(&mut self, resource: Rc<Resource>, ticket: Ticket, waiter: Waiter) {
        let now = self.now();
        let mut units = resource.get(self.epoch);
        units.add_in_use(1, now);
        units.count_grant(waiter.since, now);
        if let Some(holders) = &mut units.holders {
            holders.add(ticket, waiter.process);
        }
        drop(units);
        self.processes[waiter.process].holds.push(Hold { resource, arrival: ticket.arrival });
    }

    fn take_units(&mut self, resources: &[Rc<Resource>], ticket: Ticket, waiter: Waiter) {
        let now = self.now();
        distinct(resources).for_each(|resource| resource.get(self.epoch).count_grant(waiter.since, now));
        for resource in resources {
            resource.get(self.epoch).add_in_use(1, now);
            self.processes[waiter.process].holds.push(Hold { resource: resource.clone(), arrival: ticket.arrival });
        }
    }

    pub(super) fn leave_resource(&mut self, resource: &Resource, ticket: Ticket) {
        let mut units = resource.get(self.epoch);
        units.line.leave(ticket);
        units.add_queued(-1, self.now());
    }

    pub(super) fn leave_lane(&mut self, lane: &Lane, ticket: Ticket) {
        lane.line.borrow_mut().leave(ticket);
        lane.distinct().for_each(|resource| resource.get(self.epoch).add_queued(-1, self.now()));
    }

    pub fn release(&mut self, resource: &Rc<Resource>) -> Outcome<()> {
        let holder = self.processes.running.and_then(|id| {
            Some((id, self.processes[id].holds.iter().rposition(|hold| Rc::ptr_eq(&hold.resource, resource))?))
        });
        let Some((id, latest)) = holder else {
            let fault = Fault::new("cannot release a resource of which this event holds no unit");
            return Err(fault.help("only the process that acquired a unit can release it, and `use` releases its own"));
        };
        let hold = self.processes[id].holds.remove(latest);
        self.free_unit(id, hold);
        self.pass_on()
    }

    /// Leaves the `use` block whose request had this arrival.
    #[inline]
    pub fn end_use(&mut self, arrival: u64) -> Outcome<()> {
        let id = self.running();
        if let Some(rare) = &mut self.processes[id].rare {
            rare.exposure.guards.pop_if(|guard| guard.arrival == arrival);
        }
        let holds = &mut self.processes[id].holds;
        if holds.len() == 1
            && holds[0].arrival == arrival
            && let Some(hold) = holds.pop()
        {
            self.free_unit(id, hold);
        } else {
            self.give_back(id, |other| other == arrival);
        }
        self.pass_on()
    }

    /// Frees the units whose requests' arrivals are `chosen`. `pass_on` must follow.
    pub(super) fn give_back(&mut self, id: ProcessId, chosen: impl Fn(u64) -> bool) {
        for position in (0..self.processes[id].holds.len()).rev() {
            if chosen(self.processes[id].holds[position].arrival) {
                let hold = self.processes[id].holds.remove(position);
                self.free_unit(id, hold);
            }
        }
    }

    #[inline]
    fn free_unit(&mut self, id: ProcessId, hold: Hold) {
        if self.processes[id].has_lost_a_unit() && self.forsake(id, &hold) {
            return;
        }
        let mut units = hold.resource.get(self.epoch);
        units.add_in_use(-1, self.now());
        if let Some(holders) = &mut units.holders {
            holders.remove(hold.arrival);
        }
        if units.queued > 0 {
            drop(units);
            self.processes.stirred.push(Value::Resource(hold.resource));
        }
    }

    pub fn set_capacity(&mut self, resource: Rc<Resource>, capacity: i64) -> Outcome<()> {
        let mut units = resource.get(self.epoch);
        units.capacity = capacity;
        units.add_in_use(0, self.now());
        drop(units);
        self.processes.stirred.push(Value::Resource(resource));
        self.pass_on()
    }

    /// Grants every request that the free units of the resources among `stirred` complete, best ticket first.
    #[inline]
    pub(super) fn serve_resources(&mut self, stirred: &[Value]) {
        loop {
            let mut best: Option<Candidate> = None;
            for object in stirred {
                let Value::Resource(resource) = object else { continue };
                let units = resource.get(self.epoch);
                if units.free() <= 0 {
                    continue;
                }
                if let Some((ticket, waiter)) = units.line.first()
                    && best.as_ref().is_none_or(|best| ticket < best.0)
                {
                    best = Some((ticket, *waiter, resource, None));
                }
                let lane_count = units.lanes.len();
                drop(units);
                for position in 0..lane_count {
                    let Some(lane) = resource.get(self.epoch).lanes[position].upgrade() else { continue };
                    let first = lane.line.borrow().first().map(|(ticket, waiter)| (ticket, *waiter));
                    if let Some((ticket, waiter)) = first
                        && best.as_ref().is_none_or(|best| ticket < best.0)
                        && self.grantable(&lane.resources, lane.any).is_some()
                    {
                        best = Some((ticket, waiter, resource, Some(lane)));
                    }
                }
            }
            match best {
                None => return,
                Some((ticket, waiter, resource, None)) => self.grant(resource, ticket, waiter),
                Some((ticket, waiter, _, Some(lane))) => {
                    let granted = self.grantable(&lane.resources, lane.any).expect("it was a moment ago");
                    self.leave_lane(&lane, ticket);
                    self.take_units(granted, ticket, waiter);
                    self.deliver(waiter.process, Delivery::Chosen(granted[0].clone()));
                }
            }
        }
    }

    #[inline]
    fn grant(&mut self, resource: &Rc<Resource>, ticket: Ticket, waiter: Waiter) {
        self.leave_resource(resource, ticket);
        if waiter.since.is_nan() {
            return self.give_again(resource, ticket, waiter.process);
        }
        self.take_unit(resource.clone(), ticket, waiter);
        self.deliver(waiter.process, Delivery::Chosen(resource.clone()));
    }
}
