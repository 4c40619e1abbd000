//! Who acts next. Within an instant, actors go in the order of their slots, round after round.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use brimful_core::Nanos;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Appointment {
    pub at: Nanos,
    /// `at` plus the round or, for work that began in an earlier instant, when it began.
    rank: u64,
    pub slot: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Agenda {
    appointments: BinaryHeap<Reverse<Appointment>>,
    current: Option<Appointment>,
}

impl Agenda {
    /// A slot whose turn in this round has passed waits for the next round.
    #[inline]
    pub(crate) fn book(&mut self, at: Nanos, slot: u32) -> Appointment {
        let rank = match self.current {
            Some(current) if current.at == at => current.rank.max(at) + u64::from(slot <= current.slot),
            _ => at,
        };
        self.add(Appointment { at, rank, slot })
    }

    /// Of two consumers that finish together, a broker hears first from the one that began first.
    #[inline]
    pub(crate) fn book_work(&mut self, began: Nanos, at: Nanos, slot: u32) -> Appointment {
        if began < at { self.add(Appointment { at, rank: began, slot }) } else { self.book(at, slot) }
    }

    #[inline]
    fn add(&mut self, appointment: Appointment) -> Appointment {
        self.appointments.push(Reverse(appointment));
        appointment
    }

    #[inline]
    pub(crate) fn peek(&self) -> Option<Appointment> {
        self.appointments.peek().map(|next| next.0)
    }

    #[inline]
    pub(crate) fn begin_next(&mut self) -> Option<Appointment> {
        self.current = Some(self.appointments.pop()?.0);
        self.current
    }

    pub(crate) fn skip_next(&mut self) {
        self.appointments.pop();
    }
}
