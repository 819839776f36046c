/**
 * The GitHub site whose facts `apiUrl` gives. An address that belongs to no known site, such as a
 * proxy, stands for github.com.
 */
export function siteOf(apiUrl: URL, enterpriseHosts: readonly string[]): string {
  const host = bare(apiUrl.hostname);
  if (enterpriseHosts.some((enterprise) => bare(enterprise) === host)) return host;
  return /^api\.([^.]+\.ghe\.com)$/.exec(host)?.[1] ?? "github.com";
}

function bare(host: string): string {
  return host.toLowerCase().replace(/\.?(:\d+)?$/, "");
}
