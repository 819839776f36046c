/** Each entry takes the file one version on. Add entries; never change one that has been released. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
  CREATE TABLE signing_keys (
    kid TEXT PRIMARY KEY, seed BLOB NOT NULL, public_key TEXT NOT NULL, not_before TEXT NOT NULL
  ) STRICT;

  -- A group is what OKed calls an operator: it has one chain of receipts, whichever of its keys asked.
  CREATE TABLE groups (name TEXT PRIMARY KEY, id TEXT NOT NULL UNIQUE) STRICT;
  CREATE TABLE api_keys (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, group_name TEXT NOT NULL REFERENCES groups,
    label TEXT NOT NULL, created_at INTEGER NOT NULL
  ) STRICT;

  -- A person's groups are a JSON array, or null for all of them.
  CREATE TABLE people (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, folded_name TEXT NOT NULL UNIQUE, group_names TEXT NOT NULL
  ) STRICT;
  CREATE TABLE passes (
    hash TEXT PRIMARY KEY, purpose TEXT NOT NULL,
    person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE, expires_at INTEGER NOT NULL
  ) STRICT;

  -- The card is kept as it was shown, since the receipt signs its digest.
  CREATE TABLE approvals (
    n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, group_name TEXT NOT NULL REFERENCES groups,
    key_id TEXT NOT NULL, tier TEXT NOT NULL, subject_digest TEXT NOT NULL,
    created_at INTEGER NOT NULL, deadline INTEGER NOT NULL, card TEXT NOT NULL, question TEXT NOT NULL
  ) STRICT;
  CREATE INDEX approvals_by_time ON approvals (group_name, created_at);
  CREATE TABLE whole_requests (n INTEGER PRIMARY KEY REFERENCES approvals, text TEXT NOT NULL) STRICT;

  CREATE TABLE pending (
    n INTEGER PRIMARY KEY REFERENCES approvals, group_name TEXT NOT NULL, deadline INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX pending_by_group ON pending (group_name);
  CREATE INDEX pending_by_deadline ON pending (deadline);

  CREATE TABLE receipts (
    position INTEGER PRIMARY KEY, n INTEGER NOT NULL UNIQUE REFERENCES approvals,
    group_name TEXT NOT NULL, seq INTEGER NOT NULL, digest TEXT NOT NULL, envelope TEXT NOT NULL,
    UNIQUE (group_name, seq)
  ) STRICT;
  CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', columnsize = 0, detail = none, tokenize = ascii);
  -- A search skips whole pages of a term's list but steps through the one it lands on, so pages are small.
  INSERT INTO search (search, rank) VALUES ('pgsz', 256);
  `,
];
