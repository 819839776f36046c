import { availableParallelism } from "node:os";
import { defaultExclude, defineConfig } from "vitest/config";

export default defineConfig({
  // Workspace imports resolve to source, so a package's tests need no build.
  ssr: { resolve: { conditions: ["@oked-openshell/source", "node"] } },
  test: {
    // These install from a registry, so they have a script of their own: check:packages.
    exclude: [...defaultExclude, "tools/packages/**"],
    // Most tests wait on sockets and processes, so there is room for more workers than cores.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
