// @ts-check
// How `nx release` reads and writes versions. Its default lives in @nx/js, which refuses TypeScript 7.
// This is JavaScript because nx loads it with the shell's Node, which may be too old to strip types.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { VersionActions } from "nx/release";

/**
 * @typedef {Parameters<VersionActions["init"]>[0]} Tree
 * @typedef {Parameters<VersionActions["readDependencies"]>[1]} Graph
 * @typedef {{ name: string, version: string, dependencies?: Record<string, string> }} Manifest
 */

/** @type {(tree: Tree, path: string) => Manifest} */
function readManifest(tree, path) {
  return JSON.parse(tree.read(path, "utf8") ?? "");
}

/** @type {(tree: Tree, path: string, manifest: Manifest) => void} */
function writeManifest(tree, path, manifest) {
  tree.write(path, `${JSON.stringify(manifest, null, 2)}\n`);
}

/** @type {(tree: Tree, graph: Graph, project: string) => string} */
function packageNameOf(tree, graph, project) {
  return readManifest(tree, join(graph.nodes[project]?.data.root ?? project, "package.json")).name;
}

export default class NpmVersionActions extends VersionActions {
  validManifestFilenames = ["package.json"];
  /** @override */
  excludeManifestsFromFormatting = true;

  get #path() {
    return join(this.projectGraphNode.data.root, "package.json");
  }

  /** @type {VersionActions["readCurrentVersionFromSourceManifest"]} */
  async readCurrentVersionFromSourceManifest(tree) {
    return { currentVersion: readManifest(tree, this.#path).version, manifestPath: this.#path };
  }

  /** The manifests say what the current version is. */
  async readCurrentVersionFromRegistry() {
    return null;
  }

  /** @type {VersionActions["readCurrentVersionOfDependency"]} */
  async readCurrentVersionOfDependency(tree, graph, project) {
    const { dependencies } = readManifest(tree, this.#path);
    const currentVersion = dependencies?.[packageNameOf(tree, graph, project)] ?? null;
    return { currentVersion, dependencyCollection: "dependencies" };
  }

  /** @type {VersionActions["updateProjectVersion"]} */
  async updateProjectVersion(tree, version) {
    writeManifest(tree, this.#path, { ...readManifest(tree, this.#path), version });
    return [`New version ${version}`];
  }

  /** @type {VersionActions["updateProjectDependencies"]} */
  async updateProjectDependencies(tree, graph, versions) {
    const manifest = readManifest(tree, this.#path);
    for (const [project, version] of Object.entries(versions)) {
      const name = packageNameOf(tree, graph, project);
      if (manifest.dependencies?.[name]) manifest.dependencies[name] = version;
    }
    writeManifest(tree, this.#path, manifest);
    return [];
  }
}

/** @type {import("nx/release").AfterAllProjectsVersioned} */
export const afterAllProjectsVersioned = async (cwd, { dryRun }) => {
  if (!dryRun) execFileSync("npm", ["install", "--ignore-scripts"], { cwd, stdio: "inherit" });
  return { changedFiles: ["package-lock.json"], deletedFiles: [] };
};
