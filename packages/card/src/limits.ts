/**
 * Sizes in UTF-16 units. The fields of a card add up to less than 3,800, which leaves a sender room
 * for its own labels in Telegram's 4,096.
 */
export const LIMITS = {
  title: 120,
  target: 120,
  annotation: 640,
  subline: 1400,
  body: 800,
  /** What a line break in the body counts for, so that it is at most about 16 lines high. */
  bodyLineCost: 45,
  link: 240,
  /** A sandbox's or a rule's name, and a preview's label. */
  name: 64,

  /** Within the annotation and the subline. */
  note: 300,
  value: 100,
  summaryInList: 120,
  fieldLines: 10,
  effects: 8,
  files: { max: 300, lines: 4 },
  headers: { max: 300, lines: 3 },
  fieldNames: { max: 600, lines: 30 },

  /** These three are stored with the approval, and signed. */
  operation: 160,
  resource: 300,
  description: 300,

  /** The whole request, which a dashboard shows on demand. Each section has its own share. */
  wholeLine: 4096,
  wholeText: 8192,
  wholeSection: { max: 16_384, lines: 500 },
} as const;
