//! Ends the process on Ctrl-C, `SIGTERM` or `SIGHUP`, except during a run: that stops in order, so
//! that a leak already seen is stored and a planted record is put back.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use tokio::sync::Notify;

const SIGNALS: [i32; 2] = [SIGINT, SIGTERM];
/// A launcher such as `npx` passes on a signal that the whole group got. Only a later one ends a run at once.
const ECHO: Duration = Duration::from_millis(500);

struct Flags {
    ends_at_once: Arc<AtomicBool>,
    is_between_runs: Arc<AtomicBool>,
    was_signalled: Arc<AtomicBool>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags {
        ends_at_once: Arc::new(true.into()),
        is_between_runs: Arc::new(true.into()),
        was_signalled: Arc::default(),
    };
    for signal in SIGNALS {
        flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&flags.ends_at_once)).ok();
        flag::register(signal, Arc::clone(&flags.was_signalled)).ok();
    }
    if let Some(signal) = *HANG_UP {
        // A terminal that closes sends it twice, so the second must not end a run at once.
        flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&flags.is_between_runs)).ok();
        flag::register(signal, Arc::clone(&flags.was_signalled)).ok();
    }
    flags
});

static HANG_UP: LazyLock<Option<i32>> = LazyLock::new(hang_up);

/// `SIGHUP`, unless the process was started to ignore it, as `nohup` does.
#[cfg(not(windows))]
fn hang_up() -> Option<i32> {
    use std::io::IsTerminal;

    use signal_hook::consts::SIGHUP;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let is_ignored = match ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask & (1 << (SIGHUP - 1)) != 0,
        // Only Linux tells. Elsewhere, go by this: `nohup` never leaves standard error on a terminal.
        None => !io::stderr().is_terminal(),
    };
    if is_ignored { None } else { Some(SIGHUP) }
}

#[cfg(windows)]
fn hang_up() -> Option<i32> {
    None
}

/// Wakes the work that waits in [`Interrupt::unless_raised`], whichever runtime it is in.
static SIGNALLED: Notify = Notify::const_new();

/// A signal handler may not wake a task, so one thread waits for the signal and does that.
static LISTENER: LazyLock<io::Result<()>> = LazyLock::new(|| {
    // Handlers run in the order of their registration, so the flag is set before anything wakes.
    handle_signals();
    let wait = signal_waiter()?;
    thread::Builder::new().name("signals".to_owned()).spawn(|| {
        wait();
        SIGNALLED.notify_waiters();
        thread::sleep(ECHO);
        FLAGS.ends_at_once.store(true, Ordering::SeqCst);
    })?;
    Ok(())
});

/// A function that blocks until the first signal.
#[cfg(not(windows))]
fn signal_waiter() -> io::Result<impl FnOnce() + Send> {
    let mut signals = signal_hook::iterator::Signals::new(SIGNALS.into_iter().chain(*HANG_UP))?;
    Ok(move || {
        signals.forever().next();
    })
}

/// On Windows, `signal-hook` can only set a flag.
#[cfg(windows)]
fn signal_waiter() -> io::Result<impl FnOnce() + Send> {
    Ok(|| {
        while !FLAGS.was_signalled.load(Ordering::SeqCst) {
            thread::sleep(Duration::from_millis(50));
        }
    })
}

pub fn handle_signals() {
    LazyLock::force(&FLAGS);
}

/// While it lives, the first signal is only noted.
pub struct Interrupt(&'static Flags);

impl Interrupt {
    pub fn watch() -> Result<Self, &'static io::Error> {
        LISTENER.as_ref()?;
        let interrupt = Self(&FLAGS);
        interrupt.set_between_runs(false);
        Ok(interrupt)
    }

    fn set_between_runs(&self, is_between: bool) {
        self.0.is_between_runs.store(is_between, Ordering::SeqCst);
        // After a signal, the listener decides.
        if !self.is_raised() {
            self.0.ends_at_once.store(is_between, Ordering::SeqCst);
        }
    }

    pub fn is_raised(&self) -> bool {
        self.0.was_signalled.load(Ordering::SeqCst)
    }

    /// The result of `work`, unless a signal comes first.
    pub async fn unless_raised<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let raised = async {
            // Made before the flag is read, so that a signal between the two is not missed.
            let signalled = SIGNALLED.notified();
            if !self.is_raised() {
                signalled.await;
            }
        };
        tokio::select! {
            biased;
            () = raised => None,
            result = work => Some(result),
        }
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        self.set_between_runs(true);
    }
}
