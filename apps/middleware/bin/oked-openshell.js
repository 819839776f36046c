#!/usr/bin/env node
// ES5 and CommonJS (see package.json beside it), so that any Node gets as far as the message.
"use strict";

var version = process.versions.node.split(".").map(Number);

if (version[0] < 22 || (version[0] === 22 && version[1] < 19)) {
  console.error("oked-openshell needs Node 22.19 or newer, and this is Node " + process.versions.node + ".");
  process.exit(1);
}

if (!require("fs").existsSync(__dirname + "/../dist/lib/main.js")) {
  console.error('This copy of oked-openshell is not built. Run "npm run build" in its folder.');
  process.exit(1);
}

require("../dist/lib/main.js");
