//! Who acts next. Within an instant, actors go in the order of their slots, round after round.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use brimful_core::Nanos;

/// A time, a round and a slot, packed so that one comparison orders them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Appointment(u128);

impl Appointment {
    #[inline]
    fn new(at: Nanos, round: u32, slot: u32) -> Self {
        Self(u128::from(at) << 64 | u128::from(round) << 32 | u128::from(slot))
    }

    #[inline]
    pub(crate) fn at(self) -> Nanos {
        (self.0 >> 64) as u64
    }

    #[inline]
    fn round(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub(crate) fn slot(self) -> u32 {
        self.0 as u32
    }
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
        let round = match self.current {
            Some(current) if current.at() == at => current.round() + u32::from(slot <= current.slot()),
            _ => 0,
        };
        let appointment = Appointment::new(at, round, slot);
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
