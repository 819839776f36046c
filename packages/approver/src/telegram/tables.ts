import type { SQLInputValue } from "node:sqlite";
import type { SurfaceHost } from "../surface.ts";

// A private chat has its user's id, so one number names both the account and where its cards go.
const MIGRATIONS = [
  `CREATE TABLE telegram_links (
     chat_id INTEGER PRIMARY KEY,
     person_id TEXT NOT NULL UNIQUE REFERENCES people (id) ON DELETE CASCADE
   ) STRICT;
   CREATE TABLE telegram_cards (
     chat_id INTEGER NOT NULL REFERENCES telegram_links ON DELETE CASCADE,
     message_id INTEGER NOT NULL,
     approval_id TEXT NOT NULL,
     bot_id TEXT NOT NULL,
     confirmation TEXT NOT NULL DEFAULT '',
     is_stale INTEGER NOT NULL DEFAULT 0,
     PRIMARY KEY (chat_id, message_id)
   ) STRICT`,
];

export interface CardPlace {
  readonly chatId: number;
  readonly messageId: number;
  readonly approvalId: string;
}

/** A message that still has buttons. */
export interface SentCard extends CardPlace {
  /** The secret in the button of a high-stakes yes's second step, or "" before the first. */
  readonly confirmation: string;
  /** 1 while the message does not yet show that step, or its end. */
  readonly isStale: number;
}

export interface Tables {
  /** An account stands for one person, and a person has one account. */
  link(chatId: number, personId: string): void;
  personIn(chatId: number): string | undefined;
  chats(): number[];
  cardsIn(chatId: number): SentCard[];
  add(place: CardPlace): void;
  setConfirmation(place: CardPlace, confirmation: string): void;
  /** Does nothing if the card has changed again since it was read. */
  markShown(card: SentCard): void;
  forget(place: CardPlace): void;
}

export function openTables(host: SurfaceHost, botId: string): Tables {
  const sqlite = host.openTables("telegram", MIGRATIONS);
  const run = (sql: string, ...values: SQLInputValue[]): void => void sqlite.prepare(sql).run(...values);
  const all = <Row>(sql: string, ...values: SQLInputValue[]): Row[] =>
    sqlite.prepare(sql).all(...values) as Row[];
  const change = (sql: string, { chatId, messageId }: CardPlace, ...values: SQLInputValue[]): void =>
    run(`${sql} WHERE chat_id = ? AND message_id = ?`, ...values, chatId, messageId);

  // Another bot's message ids would name other messages.
  run("DELETE FROM telegram_cards WHERE bot_id <> ?", botId);

  const tables: Tables = {
    link(chatId, personId) {
      if (tables.personIn(chatId) !== personId)
        run("REPLACE INTO telegram_links VALUES (?, ?)", chatId, personId);
    },
    personIn: (chatId) =>
      all<{ id: string }>("SELECT person_id AS id FROM telegram_links WHERE chat_id = ?", chatId)[0]?.id,
    chats: () => all<{ id: number }>("SELECT chat_id AS id FROM telegram_links").map(({ id }) => id),
    cardsIn: (chatId) =>
      all<SentCard>(
        `SELECT chat_id AS chatId, message_id AS messageId, approval_id AS approvalId, confirmation,
           is_stale AS isStale FROM telegram_cards WHERE chat_id = ?`,
        chatId,
      ),
    add({ chatId, messageId, approvalId }) {
      const sql =
        "INSERT OR IGNORE INTO telegram_cards (chat_id, message_id, approval_id, bot_id) VALUES (?, ?, ?, ?)";
      run(sql, chatId, messageId, approvalId, botId);
    },
    setConfirmation: (place, confirmation) =>
      change("UPDATE telegram_cards SET confirmation = ?, is_stale = 1", place, confirmation),
    markShown: (card) =>
      change("UPDATE telegram_cards SET is_stale = (confirmation <> ?)", card, card.confirmation),
    forget: (place) => change("DELETE FROM telegram_cards", place),
  };
  return tables;
}
