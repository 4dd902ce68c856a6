#!/usr/bin/env node
// Plain JavaScript, so that an old Node gets a reason and not a syntax error.
const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 19)) {
  console.error(`capsule-builder needs Node 22.19 or newer, and this is Node ${process.versions.node}.`);
  process.exit(1);
}
await import("../dist/cli/main.js");
