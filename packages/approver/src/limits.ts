const MINUTE = 60_000;

export const LIMITS = {
  /** As at OKed, for an approval that names no deadline. */
  defaultWindowMs: 10 * MINUTE,
  /** A gate forgets a request after this long. */
  maxWindowMs: 30 * MINUTE,
  /** For one group. Half as many again as a very busy gate holds open. */
  pending: 15_000,
  /** A gate's largest card, with the whole request, is about a quarter of this. */
  questionBytes: 1024 * 1024,
  /** Everything in a question but its metadata, as JSON. It comes back in every list. */
  cardChars: 32 * 1024,
  /** A longer `tool_input` is shown on one line. */
  indentedChars: 2048,
  apiHistoryRows: 200,

  signInLinkMs: 60 * MINUTE,
  linkCodeMs: 15 * MINUTE,
  sessionMs: 7 * 24 * 60 * MINUTE,
  nameChars: 64,

  /** The page sends little more than the ids of the cards that it shows. */
  pageBodyBytes: 8 * 1024,
  /** Cards on the page at once. The rest are counted, and follow as these are decided. */
  queueCards: 100,
  historyRows: 25,
  /** Of one receipt, and of one search. */
  indexedWords: 100,
  searchWords: 10,
  /** Longer words are told apart by this many letters. */
  wordChars: 16,

  /** Connections that have shown no key or session. One more closes the oldest. */
  strangers: 2048,
  /** For a request to arrive whole. */
  requestMs: 30_000,
  /** Lines about refusals and errors, of one kind. The rest are counted. */
  logLinesPerMinute: 30,
} as const;
