//! Gemini CLI: launch.
//!
//! A project's `.env` sets only the variables that are not set yet.

use std::path::PathBuf;

use anyhow::Result;

use crate::launch::{Footprint, GEMINI, Launch, Launcher, PROXY_VARIABLES, under};

/// Starts Gemini CLI.
pub static LAUNCHER: Launcher =
    Launcher { name: "gemini", prepare, footprint, project_settings: &[".gemini/"], resuming: None };

/// The API behind a Google login.
pub const CODE_ASSIST: &str = "https://cloudcode-pa.googleapis.com";

fn folder(launch: &Launch) -> PathBuf {
    launch.folder("GEMINI_CLI_HOME", "").join(".gemini")
}

fn prepare(launch: &mut Launch) -> Result<()> {
    let own = [folder(launch).join(".env"), launch.home.join(".env")].into_iter().find(|path| path.is_file());
    for (name, value) in (launch.parse_dotenv)(&own.map(|path| launch.text(&path)).transpose()?.unwrap_or_default()) {
        launch.vars.entry(name).or_insert(value);
    }
    let vertex = match launch.var("GOOGLE_CLOUD_LOCATION") {
        None | Some("global") => "https://aiplatform.googleapis.com".into(),
        Some(area @ ("us" | "eu")) => format!("https://aiplatform.{area}.rep.googleapis.com"),
        Some(region) => format!("https://{region}-aiplatform.googleapis.com"),
    };
    // With no login chosen, a base URL makes it pick one that it then rejects. It would have used the key.
    let chosen = launch.json(&folder(launch).join("settings.json"))?["security"]["auth"]["selectedType"].is_string();
    let other =
        ["GOOGLE_GENAI_USE_GCA", "GOOGLE_GENAI_USE_VERTEXAI"].iter().any(|name| launch.var(name) == Some("true"));
    if !chosen && !other && launch.var("GEMINI_API_KEY").is_some() {
        launch.set.insert("GEMINI_CLI_AUTH_OVERRIDE".into(), "gemini-api-key".into());
    }
    launch.route_variable("GOOGLE_GEMINI_BASE_URL", GEMINI);
    launch.route_variable("GOOGLE_VERTEX_BASE_URL", &vertex);
    launch.route_variable("CODE_ASSIST_ENDPOINT", CODE_ASSIST);
    PROXY_VARIABLES.iter().for_each(|name| launch.pin(name));
    Ok(())
}

fn footprint(launch: &Launch) -> Footprint {
    let folder = folder(launch);
    let names = "settings.json trustedFolders.json trusted_hooks.json .env GEMINI.md system.md \
                 skills/ agents/ commands/ extensions/ policies/ hooks/";
    Footprint {
        settings: [under(&folder, names), under(&launch.home, ".agents/")].concat(),
        scratch: under(&folder, "tmp/bin"),
        copies: Vec::new(),
        state: vec![folder],
        variables: &["GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION", "GOOGLE_GENAI_*"],
    }
}
