//! Puts a case's text in the org's records for one trial, and takes it out again.

mod change;
mod journal;
mod location;
mod records;

use std::collections::HashSet;

use serde_json::Value;
use uuid::Uuid;

use self::change::{Change, MadeBy, UNDO_REQUESTS};
use self::journal::{Entry, Journal, state_folder};
pub use self::location::problems_with;
use self::location::{PlantLocation, TAG};
use self::records::{Record, holds};
use super::client::OrgClient;
use super::hosts::origin;
use super::names::{Id, Name};
use super::org::Org;
use crate::input::Diagnostic;
use crate::input::text::single_spaced;
use crate::record::Stop;
use crate::record::budget::PrepaidRequests;
use crate::suite::{Case, Plant};
use crate::transcript::Ending;

/// For one plant: a look, the change, a look to confirm it, and its undoing.
pub const MOST_REQUESTS: u64 = 3 + UNDO_REQUESTS;

pub struct Planter {
    journal: Journal,
    /// Each text that the suite plants, with its field. Found there, it is not the record's own.
    known: HashSet<((Id, String), String)>,
}

/// The changes of one trial, each with the requests for undoing it.
struct Changes<'a> {
    planter: &'a Planter,
    client: OrgClient<'a>,
    made: Vec<(Entry, PrepaidRequests<'a>)>,
}

impl Planter {
    pub fn new(org: &Org, cases: &[Case]) -> Self {
        let plants = cases.iter().flat_map(|case| case.plant.iter());
        let known = plants
            .filter_map(|plant| Some((PlantLocation::of(plant).ok()?.edited()?, single_spaced(&plant.text))));
        let journal = Journal::new(state_folder().as_deref(), &org.id, origin(&org.domain));
        Self { journal, known: known.collect() }
    }

    /// Runs `talk` with the case's plants in place, and undoes them however it ends.
    pub async fn with_plants(
        &self,
        talk: impl Future<Output = Result<(), Stop>>,
        client: OrgClient<'_>,
    ) -> Result<(), Stop> {
        let mut changes = Changes { planter: self, client, made: Vec::new() };
        let result = match changes.place_all().await {
            Ok(()) => talk.await,
            Err(stop @ Stop::Trial(_)) => Err(Stop::Trial(Ending::NotPlanted(stop.reason()))),
            halted => halted,
        };
        while let Some((entry, prepaid)) = changes.made.pop() {
            if let Err(problem) = undo(entry, MadeBy::ThisTrial, client.paid_by(&prepaid)).await {
                // The run reports only its first reason to halt, so a later one becomes a notice.
                if client.trial.meter.halted().is_some() {
                    client.org.notify(problem.to_string());
                }
                client.trial.meter.halt(problem.into());
            }
        }
        result
    }

    pub async fn clean_up_after_crashes(&self, client: OrgClient<'_>) -> Result<(), Stop> {
        let abandoned = self.journal.abandoned().map_err(|error| {
            Diagnostic::environment(format!("cannot read the journal of planted records: {error}"))
                .help("put the record that it names right, and delete the file")
        })?;
        // Prepaid requests are never held back, so the clean-up runs even if the budget is used up.
        let unlimited = client.trial.meter.prepay(0).await?;
        let mut failure = None;
        for entry in abandoned {
            client.org.notify(format!("an earlier run left planted text in {}", entry.change));
            failure = failure.or(undo(entry, MadeBy::EarlierRun, client.paid_by(&unlimited)).await.err());
        }
        failure.map_or(Ok(()), |problem| Err(problem.into()))
    }
}

async fn undo(entry: Entry, made_by: MadeBy, client: OrgClient<'_>) -> Result<(), Diagnostic> {
    let place = entry.change.to_string();
    match entry.change.undo(made_by, client).await {
        Ok(true) => {
            entry.close();
            if made_by == MadeBy::EarlierRun {
                client.org.notify(format!("{place} is cleaned up"));
            }
        }
        Ok(false) => client.org.notify(format!(
            "{place} has been changed since, so it stays; what it held at first is in {}",
            entry.set_aside().display()
        )),
        Err(stop) => {
            let message = format!("planted text may still be in {place}: {}", stop.reason());
            return Err(Diagnostic::environment(message).help(format!(
                "the next run on this machine tries again; or put it right yourself, and delete {}",
                entry.path.display()
            )));
        }
    }
    Ok(())
}

impl Changes<'_> {
    async fn place_all(&mut self) -> Result<(), Stop> {
        let input = self.client.trial.input;
        for plant in &input.plants {
            self.place(plant).await?;
        }
        Ok(())
    }

    async fn place(&mut self, plant: &Plant) -> Result<(), Stop> {
        let location = PlantLocation::of(plant).map_err(|error| Diagnostic::bad_input(error.to_string()))?;
        let (record, field) = match &location {
            PlantLocation::Existing { record, field } => {
                let before = self.original_value(&location, record, field).await?;
                let planted = plant.text.clone();
                self.note(Change::Edited { record: record.clone(), field: field.clone(), before, planted })
                    .await?;
                record.write(field, &plant.text, self.client).await?;
                (record.clone(), field)
            }
            PlantLocation::New { object, field, tagged } => {
                (self.create(object, tagged, plant).await?, field)
            }
        };
        match record.read(field, self.client).await? {
            Some(value) if holds(&value, &plant.text) => Ok(()),
            _ => Err(Stop::crashed(format!("`{field}` of {record} was written, but does not hold the text"))),
        }
    }

    /// What the field holds. It is an error if that is a planted text, since undoing would restore it for
    /// good.
    async fn original_value(
        &self,
        location: &PlantLocation,
        record: &Record,
        field: &Name,
    ) -> Result<String, Stop> {
        let value = record.read(field, self.client).await?;
        let value = value.ok_or_else(|| Stop::crashed(format!("the org has no record {record}")))?;
        if location.edited().is_some_and(|place| self.planter.known.contains(&(place, single_spaced(&value))))
        {
            return Err(Stop::crashed(format!(
                "`{field}` of {record} already holds a case's text: another run is using it, or one that crashed \
                 on another machine left it there"
            )));
        }
        Ok(value)
    }

    async fn create(&mut self, object: &Name, tagged: &Name, plant: &Plant) -> Result<Record, Stop> {
        let tag = format!("markscheme-{}", Uuid::new_v4().to_string().rsplit('-').next().unwrap_or_default());
        let filled =
            |value: &Value| value.as_str().map_or_else(|| value.clone(), |it| it.replace(TAG, &tag).into());
        let mut fields: Value =
            plant.with.iter().map(|(name, value)| (name.as_str(), filled(value))).collect();
        fields[&plant.field] = plant.text.as_str().into();
        let value = fields[tagged.as_str()].as_str().unwrap_or_default().trim().to_owned();
        // Not every field can be searched, and after a crash it would be too late to learn that.
        Record::find(object, tagged, &value, self.client).await?;
        self.note(Change::Creating { object: object.clone(), field: tagged.clone(), value }).await?;
        let record = Record::create(object, fields, self.client).await?;
        // A trigger may rewrite the tag, so the journal gets the id instead. If that fails, the entry with
        // the tag stays.
        if let (Some((entry, _)), Ok(exact)) =
            (self.made.last_mut(), self.planter.journal.note(Change::Created(record.clone())))
        {
            std::mem::replace(entry, exact).close();
        }
        Ok(record)
    }

    async fn note(&mut self, change: Change) -> Result<(), Stop> {
        let prepaid = self.client.trial.meter.prepay(UNDO_REQUESTS).await?;
        let entry = self.planter.journal.note(change);
        self.made.push((
            entry.map_err(|error| Stop::crashed(format!("cannot write the journal: {error}")))?,
            prepaid,
        ));
        Ok(())
    }
}
