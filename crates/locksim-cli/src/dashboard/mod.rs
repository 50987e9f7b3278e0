//! `serve --dashboard`: a live page over HTTP.

mod api;
mod guard;

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Weak};

use anyhow::{Context, Result};
use axum::http::header::CONTENT_TYPE;
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};
use locksim::Sim;

const PAGE: &str = include_str!("../../assets/dashboard.html");
const STYLE: &str = include_str!("../../assets/dashboard.css");
const SCRIPT: &str =
    concat!(include_str!("../../assets/panels.js"), include_str!("../../assets/dashboard.js"));

pub struct Dashboard {
    /// Weak, so that the server can end while a page is open.
    pub sim: Weak<Sim>,
    pub password: Option<String>,
    /// A name that browsers may use for it, besides `localhost` and IP addresses.
    pub host: Option<String>,
}

impl Dashboard {
    /// Serves from a thread of its own until the process ends. Returns where it listens.
    pub fn start(self, addr: SocketAddr) -> Result<SocketAddr> {
        let listener = TcpListener::bind(addr)
            .with_context(|| format!("cannot listen on {addr} for the dashboard"))?;
        listener.set_nonblocking(true)?;
        let addr = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let server = axum::serve(listener, self.routes());
        std::thread::Builder::new().spawn(move || runtime.block_on(server.into_future()))?;
        Ok(addr)
    }

    /// The files hold no data, so only the two calls ask for the password.
    fn routes(self) -> Router {
        let dashboard = Arc::new(self);
        Router::new()
            .route("/", file("text/html", PAGE))
            .route("/timeline.css", file("text/css", locksim_report::STYLE))
            .route("/timeline.js", file("text/javascript", locksim_report::SCRIPT))
            .route("/dashboard.css", file("text/css", STYLE))
            .route("/dashboard.js", file("text/javascript", SCRIPT))
            .route("/state", post(api::state))
            .route("/act", post(api::act))
            .layer(middleware::from_fn_with_state(dashboard.clone(), guard::keep_other_sites_out))
            .with_state(dashboard)
    }
}

fn file(kind: &str, text: &'static str) -> MethodRouter<Arc<Dashboard>> {
    let kind = format!("{kind}; charset=utf-8");
    get(async move || ([(CONTENT_TYPE, kind)], text))
}
