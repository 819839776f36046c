import { defineConfig } from "vitest/config";

export default defineConfig({
  // Workspace imports resolve to source, so a package's tests need no build.
  ssr: { resolve: { conditions: ["@oked-openshell/source", "node"] } },
  test: { testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 20_000, interval: 25 } } },
});
