//! Gives each conversation the parts of its documents that no reader accounted for.

use std::collections::HashMap;

use super::Reading;
use crate::input::limits;
use crate::transcript::Transcript;
use crate::transcript::unread::{Accounted, FlatJson};

/// A document as it was before any reader had it.
pub struct Original {
    pub value: FlatJson,
    /// The pointer of what the reader got: all of it, or the inside of an envelope.
    pub inside: String,
}

/// `readings` were made of `originals`. A part that none of them claims goes to all.
pub fn add_unread_parts(readings: &mut [&mut Reading], originals: impl IntoIterator<Item = Original>) {
    if let [only] = readings {
        let parts = originals
            .into_iter()
            .flat_map(|original| only.accounted.unread_parts_of(original.value.root(), ""));
        return only.transcript.add_unread(parts);
    }
    let (mut claims, mut all) = (HashMap::<usize, Vec<_>>::new(), Accounted::default());
    for (owner, reading) in readings.iter_mut().enumerate() {
        all.merge(&reading.accounted);
        for place in std::mem::take(&mut reading.own_parts) {
            claims.entry(place.document).or_default().push((owner, place.pointer));
        }
    }
    let (mut own, mut shared) = (vec![Vec::new(); readings.len()], Vec::new());
    for (number, Original { mut value, inside }) in originals.into_iter().enumerate() {
        for (owner, pointer) in claims.remove(&number).unwrap_or_default() {
            let pointer = format!("{inside}{pointer}");
            value.take(&pointer, |part| {
                own[owner].extend(readings[owner].accounted.unread_parts_of(part, &pointer))
            });
        }
        shared.extend(all.unread_parts_of(value.root(), ""));
    }
    let mut unclaimed = Transcript::default();
    unclaimed.add_unread(shared);
    let bytes: usize = unclaimed.unread.iter().map(|part| size_of_val(part) + part.text.len()).sum();
    let copies = (limits::SHARED_UNREAD_BYTES / bytes.max(1)).max(1);
    for (position, (reading, own)) in readings.iter_mut().zip(own).enumerate() {
        let shared = if position < copies { &unclaimed.unread[..] } else { &[] };
        reading.transcript.add_unread(own.into_iter().chain(shared.iter().cloned()));
    }
}
