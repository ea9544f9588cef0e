//! Pays in advance for requests that must follow another, such as those that clean up.

use std::cell::Cell;

use super::{Cost, Meter, Reservation};
use crate::record::Stop;

/// Requests that already count as spent. Those that are never sent are given back.
pub struct PrepaidRequests<'a> {
    meter: &'a Meter,
    left: Cell<u64>,
}

/// Where the cost of a request comes from.
#[derive(Clone, Copy)]
pub enum Payment<'a> {
    /// The most that one attempt can cost. It is held back if that could pass a cap.
    Budget(&'a Meter, Cost),
    /// The request is never held back. It is counted even if the prepaid requests are used up.
    Prepaid(&'a PrepaidRequests<'a>),
}

impl Meter {
    pub async fn prepay(&self, requests: u64) -> Result<PrepaidRequests<'_>, Stop> {
        let prepaid = PrepaidRequests { meter: self, left: Cell::new(0) };
        for paid in 1..=requests {
            self.reserve(Cost::REQUEST).await?.settle(Cost::REQUEST);
            prepaid.left.set(paid);
        }
        Ok(prepaid)
    }
}

impl<'a> Payment<'a> {
    pub async fn reserve(self) -> Result<Reservation<'a>, Stop> {
        match self {
            Self::Budget(meter, most) => meter.reserve(most).await,
            Self::Prepaid(prepaid) => {
                prepaid.give_back(prepaid.left.get().min(1));
                Ok(prepaid.meter.reserve_unchecked(Cost::REQUEST))
            }
        }
    }
}

impl PrepaidRequests<'_> {
    fn give_back(&self, requests: u64) {
        self.left.set(self.left.get() - requests);
        self.meter.refund(requests);
    }
}

impl Drop for PrepaidRequests<'_> {
    fn drop(&mut self) {
        self.give_back(self.left.get());
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::record::Halt;
    use crate::suite::budget::{Caps, Prices};

    fn pays(payment: Payment<'_>) -> bool {
        payment.reserve().now_or_never().unwrap().is_ok()
    }

    #[test]
    fn a_prepaid_request_keeps_its_room_and_is_never_refused() {
        let meter = Meter::new(Caps { requests: Some(2), ..Caps::default() }, Prices::default());
        let prepaid = meter.prepay(1).now_or_never().unwrap().unwrap();
        assert_eq!([0; 2].map(|_| pays(Payment::Budget(&meter, Cost::REQUEST))), [true, false]);
        meter.halt(Halt::Interrupted);
        for spent in [2, 3] {
            assert!(pays(Payment::Prepaid(&prepaid)));
            assert_eq!(meter.spent().requests, spent);
        }
    }

    #[test]
    fn what_was_not_sent_is_not_spent() {
        let meter = Meter::new(Caps { requests: Some(2), ..Caps::default() }, Prices::default());
        assert!(meter.prepay(3).now_or_never().unwrap().is_err());
        assert!(meter.prepay(2).now_or_never().unwrap().is_ok());
        assert_eq!(meter.spent().requests, 0);
    }
}
