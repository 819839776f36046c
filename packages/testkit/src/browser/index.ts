export { launchChromium } from "./chromium.ts";
export { type DashboardCard, type Reply, signIn, type Visitor } from "./visitor.ts";
