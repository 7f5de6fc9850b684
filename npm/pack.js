// Packs the two npm packages of a release: `foretaste`, and the binary for this machine, on which that depends.
// Usage: node npm/pack.js BINARY VERSION OUT

"use strict";

const { execSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

// The platforms of .github/workflows/release.yml. npm installs only the one that fits.
const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-arm64", "win32-x64"];

const [binary, version, out] = process.argv.slice(2);
const root = path.join(__dirname, "..");
const description = "An on-device guard for coding agents: finds rogue rules, hidden text and prompt injection";

function pack(fields, files) {
  const folder = fs.mkdtempSync(path.join(out, "npm-"));
  const manifest = { version, description, license: "Apache-2.0", ...fields };
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest, null, 2));
  for (const file of [...files, path.join(root, "LICENSE"), path.join(root, "NOTICE")]) {
    fs.copyFileSync(file, path.join(folder, path.basename(file)));
  }
  execSync("npm pack --silent --pack-destination ..", { cwd: folder, stdio: "inherit" });
  fs.rmSync(folder, { recursive: true });
}

const here = `${process.platform}-${process.arch}`;
const libc = process.platform === "linux" ? ["glibc"] : undefined;
pack({ name: `@foretaste/${here}`, os: [process.platform], cpu: [process.arch], libc }, [binary]);

const optionalDependencies = Object.fromEntries(PLATFORMS.map((platform) => [`@foretaste/${platform}`, version]));
pack({ name: "foretaste", bin: { foretaste: "foretaste.js" }, engines: { node: ">=18" }, optionalDependencies }, [
  path.join(__dirname, "foretaste.js"),
  path.join(root, "README.md"),
]);
