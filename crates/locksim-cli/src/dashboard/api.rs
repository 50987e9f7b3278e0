//! The page's two calls. Each takes JSON, which no form on another site can send.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use locksim::{Answer, LockStatus, NodeStatus, Sim, Timeline};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use super::Dashboard;

const SHOWN_EVENTS: u64 = 5000;
const SHOWN_LOCKS: usize = 200;

type Outcome<T> = Result<Json<T>, (StatusCode, String)>;

#[derive(Deserialize)]
pub struct Call {
    #[serde(default)]
    password: String,
    #[serde(default)]
    action: String,
}

#[derive(Serialize)]
pub struct Overview {
    nodes: Vec<NodeStatus>,
    locks: Vec<LockStatus>,
    lock_count: usize,
    timeline: Timeline,
}

pub async fn state(State(dashboard): State<Arc<Dashboard>>, call: Json<Call>) -> Outcome<Overview> {
    let overview = |sim: &Sim| {
        let mut locks = sim.locks();
        let lock_count = locks.len();
        locks.truncate(SHOWN_LOCKS);
        Ok(Overview { nodes: sim.nodes(), locks, lock_count, timeline: sim.timeline(SHOWN_EVENTS) })
    };
    dashboard.run(&call.password, overview).await
}

pub async fn act(State(dashboard): State<Arc<Dashboard>>, call: Json<Call>) -> Outcome<Answer> {
    let Json(Call { password, action }) = call;
    dashboard.run(&password, move |sim| sim.act(&action).map_err(|error| error.to_string())).await
}

impl Dashboard {
    async fn run<T: Send + 'static>(
        &self,
        password: &str,
        job: impl FnOnce(&Sim) -> Result<T, String> + Send + 'static,
    ) -> Outcome<T> {
        let differs = |own: &String| own.as_bytes().ct_ne(password.as_bytes()).into();
        if self.password.as_ref().is_some_and(differs) {
            return Err((StatusCode::UNAUTHORIZED, "the password is wrong".to_owned()));
        }
        let ended = || (StatusCode::SERVICE_UNAVAILABLE, "locksim is ending".to_owned());
        let sim = self.sim.upgrade().ok_or_else(ended)?;
        let outcome = tokio::task::spawn_blocking(move || job(&sim)).await;
        let outcome =
            outcome.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
        outcome.map(Json).map_err(|cause| (StatusCode::BAD_REQUEST, cause))
    }
}
