//! What keeps other pages in the user's browser from reading or driving the dashboard.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Dashboard;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

pub async fn keep_other_sites_out(
    State(dashboard): State<Arc<Dashboard>>,
    request: Request,
    next: Next,
) -> Response {
    match check(request.headers(), dashboard.host.as_deref()) {
        Ok(()) => (HEADERS, next.run(request).await).into_response(),
        Err(cause) => (StatusCode::FORBIDDEN, HEADERS, cause).into_response(),
    }
}

fn check(headers: &HeaderMap, announced: Option<&str>) -> Result<(), &'static str> {
    let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host = host
        .filter(|host| is_own_name(host.host(), announced))
        .ok_or("open the dashboard by IP address, as localhost, or by the name in --announce")?;
    match headers.get(ORIGIN) {
        Some(origin) if *origin != format!("http://{host}") => {
            Err("another site may not call this")
        }
        _ => Ok(()),
    }
}

/// Whoever owns any other name can point it at this machine. The port is free to differ, as it
/// does behind a container's mapping.
fn is_own_name(name: &str, announced: Option<&str>) -> bool {
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || announced.into_iter().chain(["localhost"]).any(|own| own.eq_ignore_ascii_case(name))
}
