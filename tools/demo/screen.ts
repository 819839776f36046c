import { styleText } from "node:util";

type Style = Parameters<typeof styleText>[0];

const VERDICTS = { passed: "green", held: "yellow", approved: "green", stopped: "red" } as const;

export const heading = (text: string): void => console.log(`\n${styleText("bold", text)}`);
export const line = (text: string, style: Style = []): void => console.log(`  ${styleText(style, text)}`);
export const command = (text: string): void => line(`$ ${text}`, "dim");

export function verdict(word: keyof typeof VERDICTS, text: string): void {
  line(`${styleText(VERDICTS[word], word.padEnd(8))}  ${text}`);
}
