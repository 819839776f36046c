// How `nx release` reads and writes versions. Its default lives in @nx/js, which refuses TypeScript 7.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { type AfterAllProjectsVersioned, VersionActions } from "nx/release";

type Tree = Parameters<VersionActions["init"]>[0];
type Graph = Parameters<VersionActions["readDependencies"]>[1];

interface Manifest {
  name: string;
  version: string;
  dependencies?: Record<string, string>;
}

function readManifest(tree: Tree, folder: string): Manifest {
  return JSON.parse(tree.read(join(folder, "package.json"), "utf8") ?? "") as Manifest;
}

function packageNameOf(tree: Tree, graph: Graph, project: string): string {
  return readManifest(tree, graph.nodes[project]?.data.root ?? project).name;
}

export default class NpmVersionActions extends VersionActions {
  validManifestFilenames = ["package.json"];
  override excludeManifestsFromFormatting = true;

  async readCurrentVersionFromSourceManifest(
    tree: Tree,
  ): Promise<{ currentVersion: string; manifestPath: string }> {
    const { root } = this.projectGraphNode.data;
    return { currentVersion: readManifest(tree, root).version, manifestPath: join(root, "package.json") };
  }

  /** The manifests say what the current version is. */
  async readCurrentVersionFromRegistry(): Promise<null> {
    return null;
  }

  async readCurrentVersionOfDependency(
    tree: Tree,
    graph: Graph,
    project: string,
  ): Promise<{ currentVersion: string | null; dependencyCollection: string }> {
    const { dependencies } = readManifest(tree, this.projectGraphNode.data.root);
    const currentVersion = dependencies?.[packageNameOf(tree, graph, project)] ?? null;
    return { currentVersion, dependencyCollection: "dependencies" };
  }

  async updateProjectVersion(tree: Tree, version: string): Promise<string[]> {
    this.#write(tree, { ...readManifest(tree, this.projectGraphNode.data.root), version });
    return [`New version ${version}`];
  }

  async updateProjectDependencies(
    tree: Tree,
    graph: Graph,
    versions: Record<string, string>,
  ): Promise<string[]> {
    const manifest = readManifest(tree, this.projectGraphNode.data.root);
    for (const [project, version] of Object.entries(versions)) {
      const name = packageNameOf(tree, graph, project);
      if (manifest.dependencies?.[name]) manifest.dependencies[name] = version;
    }
    this.#write(tree, manifest);
    return [];
  }

  #write(tree: Tree, manifest: Manifest): void {
    tree.write(
      join(this.projectGraphNode.data.root, "package.json"),
      `${JSON.stringify(manifest, null, 2)}\n`,
    );
  }
}

export const afterAllProjectsVersioned: AfterAllProjectsVersioned = async (cwd, { dryRun }) => {
  if (!dryRun) execFileSync("npm", ["install", "--ignore-scripts"], { cwd, stdio: "inherit" });
  return { changedFiles: ["package-lock.json"], deletedFiles: [] };
};
