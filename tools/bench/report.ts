export type Row = Readonly<Record<string, string | number>>;

export function quantile(values: ArrayLike<number>, share: number): number {
  return Float64Array.from(values).sort()[Math.floor((values.length - 1) * share + 0.5)] ?? NaN;
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

export function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** Prints Markdown, so that a run can go into docs/performance.md as it is. */
export function printTable(title: string, rows: readonly Row[]): void {
  const columns = Object.keys(rows[0] ?? {});
  const cell = (value: Row[string] = ""): string => (typeof value === "number" ? figure(value) : value);
  const lines = [
    columns,
    columns.map(() => "---"),
    ...rows.map((row) => columns.map((key) => cell(row[key]))),
  ];
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}
