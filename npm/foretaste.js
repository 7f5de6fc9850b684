#!/usr/bin/env node
// Starts the binary that npm installed for this platform, and ends as it does.

"use strict";

const { spawn } = require("node:child_process");

const FAILURE = 2;

function fail(message) {
  console.error(`foretaste: ${message}`);
  process.exit(FAILURE);
}

const platformPackage = `@foretaste/${process.platform}-${process.arch}`;
let binary;
try {
  binary = require.resolve(`${platformPackage}/${process.platform === "win32" ? "foretaste.exe" : "foretaste"}`);
} catch {
  fail(`${platformPackage} is not installed. Install with optional dependencies, or build Foretaste with cargo.`);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`${binary}: ${error.message}`));

// A terminal sends these to the child too, and an agent that got Ctrl-C twice would quit.
process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
process.on("SIGQUIT", () => process.stdin.isTTY || child.kill("SIGQUIT"));
process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));

child.on("exit", (code, signal) => {
  process.exit(signal ? 128 + require("node:os").constants.signals[signal] : code);
});
