//! `:why`.

use std::any::Any;

use super::causes::{Account, Counting, Follower, Narrator, Tracer};
use super::values::standing;
use crate::repl::console::{Style, counted, short};
use crate::repl::session::Session;
use crate::repl::timeline::Witness;
use crate::repl::trouble::{Attempt, refusal};
use crate::runtime::Value;

impl Session {
    pub fn why(&mut self, argument: &str) -> Attempt {
        let number = self.event_given(argument)?;
        let tracer = self.follow_replay(Tracer::of(number))?;
        let earlier = tracer.chain.serials().get(1..).unwrap_or_default();
        let narrator = self.follow_replay(Narrator::of(tracer.history.iter().chain(earlier).copied()))?;
        let account = |serial| narrator.accounts.get(serial).and_then(Option::as_ref);
        let history: Vec<&Account> = tracer.history.iter().filter_map(account).collect();
        let Some(first) = history.first() else { return Err(unknown(number)) };

        let run = &self.timeline.run;
        let standing = run.event_numbered(number).map_or("not pending".into(), |event| standing(run, event));
        self.console.heading(&format!("{}, {standing}", first.subject));
        let row = |it: &Account, subject: &str| {
            let what = format!("{subject}{} {}", it.verb, it.agent);
            vec![format!("time {}", short(it.time)), what.trim_end().into(), it.place.clone()]
        };
        let styles = [Style::NUMBER, Style::PLAIN, Style::FAINT];
        let mut rows: Vec<_> = history.iter().map(|it| row(it, "")).collect();
        if tracer.left_out > 0 {
            rows.insert(1, vec!["…".into(), format!("{} more", tracer.left_out)]);
        }
        self.console.table("  ", &styles, &rows);

        let chain = earlier.iter().filter_map(account).map(|it| row(it, &format!("{} was ", it.subject)));
        if !earlier.is_empty() {
            self.console.heading("because");
            self.console.table("  ", &styles, &chain.collect::<Vec<_>>());
        }
        let beyond = tracer.chain.length - tracer.chain.serials().len() as u64;
        if beyond > 0 {
            self.console.say(&format!("  and {}; `:why` on the last one goes on", counted(beyond, "earlier link")));
        }
        Ok(())
    }

    /// The number of an event, which may be long gone, or of a handle.
    fn event_given(&mut self, argument: &str) -> Attempt<u64> {
        match argument.trim_start_matches('@').parse() {
            Ok(number) if (1..=self.timeline.run.latest_number()).contains(&number) => Ok(number),
            Ok(number) => Err(unknown(number)),
            Err(_) => match self.look(argument)? {
                (Value::Event(handle), _) => Ok(self.timeline.run.number_of(handle.id())),
                _ => Err(refusal(format!("`{argument}` is not an event"), "write its number, such as `:why @12`")),
            },
        }
    }

    fn follow_replay<F: Follower>(&self, follower: F) -> Attempt<F> {
        let witness = Witness { observer: Some(Box::new(Counting { follower, seen: 0 })), ..Witness::default() };
        let mut copy = self.timeline.replay(&self.timeline.present(), None, witness)?;
        let observer: Box<dyn Any> = copy.run.observe(None).expect("the replay was given one");
        Ok(observer.downcast::<Counting<F>>().expect("it is of the type that it was given as").follower)
    }
}

fn unknown(number: u64) -> crate::repl::trouble::Trouble {
    refusal(format!("there has been no event @{number}"), "`:queue` shows the numbers of those that are pending")
}
