#!/usr/bin/env node
// ES5 and CommonJS (see package.json beside it), so that any Node gets as far as the message.
"use strict";

var existsSync = require("fs").existsSync;
var version = process.versions.node.split(".").map(Number);

function fail(message) {
  console.error(message);
  process.exit(1);
}

if (version[0] > 22 || (version[0] === 22 && version[1] >= 19)) {
  if (!existsSync(__dirname + "/../dist/lib/main.js"))
    fail('This copy of oked-openshell is not built. Run "npm run build" in its folder.');
  require("../dist/lib/main.js");
} else if (process.features.require_module && existsSync(__dirname + "/../../../.node/bin-folder")) {
  // A clone's npm scripts have fetched a newer Node, so the command uses it as they do.
  process.argv.splice(2, 0, "--no-dev", "node", __filename);
  require("../../../scripts/with-node.js");
} else {
  fail("oked-openshell needs Node 22.19 or newer, and this is Node " + process.versions.node + ".");
}
