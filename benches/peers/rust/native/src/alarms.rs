//! A fixed set of numbered alarms in an indexed binary heap, so that any of them can be moved.

#[derive(Clone, Copy)]
struct Entry {
    time: f64,
    alarm: u32,
}

/// Every alarm is always in the heap; one that is not set is at infinity.
pub struct Alarms {
    heap: Vec<Entry>,
    positions: Vec<u32>,
}

impl Alarms {
    pub fn new(count: usize) -> Self {
        let numbers = 0..u32::try_from(count).expect("alarms are numbered in 32 bits");
        Self {
            heap: numbers.clone().map(|alarm| Entry { time: f64::INFINITY, alarm }).collect(),
            positions: numbers.collect(),
        }
    }

    pub fn earliest(&self) -> (f64, usize) {
        (self.heap[0].time, self.heap[0].alarm as usize)
    }

    pub fn set(&mut self, alarm: usize, time: f64) {
        let mut hole = self.positions[alarm] as usize;
        let rising = time < self.heap[hole].time;
        while let Some(next) = if rising { self.later_parent(hole, time) } else { self.earlier_child(hole, time) } {
            self.fill(hole, self.heap[next]);
            hole = next;
        }
        self.fill(hole, Entry { time, alarm: alarm as u32 });
    }

    fn later_parent(&self, position: usize, time: f64) -> Option<usize> {
        let parent = position.checked_sub(1)? / 2;
        (self.heap[parent].time > time).then_some(parent)
    }

    fn earlier_child(&self, position: usize, time: f64) -> Option<usize> {
        let left = 2 * position + 1;
        let left_time = self.heap.get(left)?.time;
        let child = left + usize::from(self.heap.get(left + 1).is_some_and(|right| right.time < left_time));
        (self.heap[child].time < time).then_some(child)
    }

    fn fill(&mut self, position: usize, entry: Entry) {
        self.positions[entry.alarm as usize] = position as u32;
        self.heap[position] = entry;
    }
}
