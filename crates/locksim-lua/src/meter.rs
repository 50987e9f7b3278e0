//! What a script has used, and when it must stop.

use std::cell::Cell;
use std::ops::Deref;
use std::time::{Duration, Instant};

use crate::fault::{Fault, Result};

/// The most steps between two looks at the limits.
pub const CHECK_INTERVAL: u64 = 256;
const BYTES_PER_STEP: usize = 64;
/// One instruction can read the whole heap, as in comparing two strings. The steps between two
/// looks at the clock may read this much.
const BYTES_PER_CHECK: usize = 1 << 30;

/// What one run of a script may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// A step is one Lua instruction, or library work of about that cost.
    pub steps: u64,
    /// Loaded code and its variables may take as much again; any more comes out of each run's share.
    pub memory_bytes: usize,
    /// Stops the rare loop whose single steps are slow, such as one that compares huge strings.
    pub real_time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 100_000_000, memory_bytes: 512 << 20, real_time: Duration::from_secs(20) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Steps,
    Memory,
    RealTime,
    Panic,
}

#[derive(Default)]
pub struct Meter {
    limits: Limits,
    steps: Cell<u64>,
    next_check: Cell<u64>,
    first_check: Cell<Option<Instant>>,
    bytes: Cell<usize>,
    byte_ceiling: Cell<usize>,
    halt: Cell<Option<Halt>>,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Grants a fresh allowance, on top of the memory that is already in use.
    pub fn restart(&self) {
        self.steps.set(0);
        self.next_check.set(self.interval());
        self.first_check.set(None);
        // So what is kept from run to run cannot grow without end.
        let granted = self.bytes.get().min(self.limits.memory_bytes);
        self.byte_ceiling.set(granted.saturating_add(self.limits.memory_bytes));
        self.halt.set(None);
    }

    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// Whether the heap is so large that a run gets less than its full memory.
    pub fn is_crowded(&self) -> bool {
        self.bytes.get() > self.limits.memory_bytes
    }

    /// The steps until the next look at the limits: the larger the heap, the fewer.
    pub fn interval(&self) -> u64 {
        match self.bytes.get() {
            bytes if bytes <= BYTES_PER_CHECK / CHECK_INTERVAL as usize => CHECK_INTERVAL,
            bytes => (BYTES_PER_CHECK / bytes).max(1) as u64,
        }
    }

    pub fn spend(&self, steps: u64) -> Result<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() < self.next_check.get() { Ok(()) } else { self.check() }
    }

    /// Charges for reading or writing that many bytes.
    pub fn spend_on_bytes(&self, bytes: usize) -> Result<()> {
        self.spend(1 + (bytes / BYTES_PER_STEP) as u64)
    }

    /// Charges for an allocation that is about to be made.
    pub fn afford(&self, bytes: usize) -> Result<()> {
        if self.bytes.get().saturating_add(bytes) > self.byte_ceiling.get() {
            return Err(self.halt(Halt::Memory));
        }
        self.spend_on_bytes(bytes)
    }

    pub fn record_resize(&self, old: usize, new: usize) {
        self.bytes.set(self.bytes.get() + new - old);
    }

    /// Charges the rest of the run for bytes that the server may keep.
    pub fn hand_over(&self, bytes: usize) -> Result<()> {
        self.afford(bytes)?;
        self.byte_ceiling.set(self.byte_ceiling.get() - bytes);
        Ok(())
    }

    /// Makes every later charge fail.
    pub fn halt(&self, cause: Halt) -> Fault {
        self.halt.set(self.halt.get().or(Some(cause)));
        self.next_check.set(0);
        Fault::Halted
    }

    pub fn halted(&self) -> Option<Halt> {
        self.halt.get()
    }

    /// The limit that stopped the script, if one did.
    pub fn passed_limit(&self) -> Option<String> {
        match self.halt.get()? {
            Halt::Steps => Some(format!("{} steps", self.limits.steps)),
            Halt::Memory => Some(format!("{} bytes of memory", self.limits.memory_bytes)),
            Halt::RealTime => Some(format!("{:?} of real time", self.limits.real_time)),
            Halt::Panic => None,
        }
    }

    #[cold]
    fn check(&self) -> Result<()> {
        if self.halt.get().is_some() {
            Err(Fault::Halted)
        } else if self.steps.get() > self.limits.steps {
            Err(self.halt(Halt::Steps))
        } else if self.is_overdue() {
            Err(self.halt(Halt::RealTime))
        } else {
            self.next_check.set(self.steps.get().saturating_add(self.interval()));
            Ok(())
        }
    }

    #[expect(clippy::disallowed_methods, reason = "it only ever ends a script that would hang")]
    fn is_overdue(&self) -> bool {
        let now = Instant::now();
        let start = self.first_check.get().unwrap_or(now);
        self.first_check.set(Some(start));
        now - start > self.limits.real_time
    }
}

/// Memory outside Lua's heap that counts against the script until this is dropped.
pub struct Reservation<'a> {
    meter: &'a Meter,
    bytes: usize,
}

impl<'a> Reservation<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Self { meter, bytes: 0 }
    }

    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        self.meter.afford(bytes)?;
        self.meter.record_resize(0, bytes);
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.meter.record_resize(self.bytes, 0);
    }
}

/// A string under construction, which cannot outgrow the script's memory.
pub struct Buffer<'a> {
    bytes: Vec<u8>,
    reservation: Reservation<'a>,
}

impl<'a> Buffer<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Self { bytes: Vec::new(), reservation: Reservation::new(meter) }
    }

    pub fn add(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.reservation.grow(bytes.as_ref().len())?;
        self.bytes.extend_from_slice(bytes.as_ref());
        Ok(())
    }
}

impl Deref for Buffer<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}
