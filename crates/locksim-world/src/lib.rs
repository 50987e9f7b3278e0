//! A simulated Redis deployment as one deterministic state machine.
