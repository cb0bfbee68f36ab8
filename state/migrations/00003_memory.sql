-- +goose Up

-- No row here is ever deleted.
CREATE TABLE obligations (
	seq       INTEGER PRIMARY KEY,
	id        TEXT NOT NULL UNIQUE,
	seat      TEXT NOT NULL,
	what      TEXT NOT NULL,
	done_when TEXT NOT NULL,
	due       TEXT NOT NULL,
	deadline  BIGINT NOT NULL,
	needs     TEXT NOT NULL,
	carrier   TEXT NOT NULL,
	asker     TEXT NOT NULL,
	declared  BOOLEAN NOT NULL,
	protected BOOLEAN NOT NULL,
	proposal  TEXT NOT NULL,
	added     BIGINT NOT NULL,
	handed    BIGINT NOT NULL,
	status    TEXT NOT NULL,
	evidence  TEXT NOT NULL,
	closer    TEXT NOT NULL,
	closed    BIGINT NOT NULL
);
CREATE INDEX obligations_by_urgency ON obligations ((deadline = 0), deadline, seq) WHERE closed = 0;
CREATE INDEX obligations_owed ON obligations (seat, (deadline = 0), deadline, seq) WHERE closed = 0;
CREATE INDEX obligations_by_seat ON obligations (seat, handed);
CREATE INDEX obligations_by_carrier ON obligations (carrier) WHERE carrier <> '';
CREATE INDEX obligations_proposed ON obligations (seq) WHERE proposal <> '';

-- obligations.needs, turned round.
CREATE TABLE obligation_needs (
	need       TEXT NOT NULL,
	obligation TEXT NOT NULL,
	PRIMARY KEY (need, obligation)
);

-- The seats that have ever owed something, and so have an order book in their locker.
CREATE TABLE order_books (seat TEXT PRIMARY KEY);

-- No row here is ever changed.
CREATE TABLE findings (
	seq      INTEGER PRIMARY KEY,
	id       TEXT NOT NULL UNIQUE,
	author   TEXT NOT NULL,
	text     TEXT NOT NULL,
	about    TEXT NOT NULL,
	corrects TEXT NOT NULL,
	at       BIGINT NOT NULL
);
CREATE INDEX findings_by_author ON findings (author, seq);
CREATE INDEX findings_correcting ON findings (corrects) WHERE corrects <> '';

-- findings.about, turned round.
CREATE TABLE finding_subjects (
	subject TEXT NOT NULL,
	finding BIGINT NOT NULL,
	PRIMARY KEY (subject, finding)
);

CREATE TABLE pins (
	seq      INTEGER PRIMARY KEY,
	id       TEXT NOT NULL UNIQUE,
	seat     TEXT NOT NULL,
	text     TEXT NOT NULL,
	author   TEXT NOT NULL,
	pinned   BIGINT NOT NULL,
	unpinned BIGINT NOT NULL DEFAULT 0,
	unpinner TEXT NOT NULL DEFAULT '',
	reason   TEXT NOT NULL DEFAULT ''
);
CREATE INDEX pins_by_seat ON pins (seat, unpinned);

-- One retirement, and the receipt of its baton.
CREATE TABLE handoffs (
	seq       INTEGER PRIMARY KEY,
	id        TEXT NOT NULL UNIQUE,
	seat      TEXT NOT NULL,
	holder    BIGINT NOT NULL,
	author    TEXT NOT NULL,
	turn      BIGINT NOT NULL,
	at        BIGINT NOT NULL,
	carried   BIGINT NOT NULL DEFAULT 0,
	successor BIGINT NOT NULL DEFAULT 0,
	received  BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX handoffs_by_seat ON handoffs (seat, seq);

CREATE TABLE handoff_words (
	handoff TEXT PRIMARY KEY,
	baton   BLOB NOT NULL,
	roll    BLOB NOT NULL
);

-- A seat between a retirement and the seating of the successor.
CREATE TABLE departures (
	seat        TEXT PRIMARY KEY,
	empty_chair BOOLEAN NOT NULL
);

-- The last turn that carried a holder's briefing, and when it was seen to have arrived.
CREATE TABLE briefings (
	holder  BIGINT PRIMARY KEY,
	turn    BIGINT NOT NULL,
	arrived BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX briefings_awaited ON briefings (turn) WHERE arrived = 0;

CREATE INDEX messages_briefing ON messages (seat, sent) WHERE cause = 'briefing';
CREATE INDEX holders_by_seat ON holders (seat, id);
CREATE INDEX runs_by_holder ON runs (holder);
CREATE INDEX messages_first ON messages (seat, id) WHERE status = 'queued' AND cause IN ('briefing', 'retire');

-- What can be searched. Its words are the row of the same number in document_words.
CREATE TABLE documents (
	id    INTEGER PRIMARY KEY,
	kind  TEXT NOT NULL,
	ref   TEXT NOT NULL,
	stamp TEXT NOT NULL,
	UNIQUE (kind, ref)
);
-- sqlite: CREATE VIRTUAL TABLE document_words USING fts5 (kind, text, tokenize = 'porter unicode61 remove_diacritics 2');

-- As there, every word counts, accents do not, and all but letters and digits parts words.
-- postgres: CREATE text SEARCH DICTIONARY stems (TEMPLATE = snowball, LANGUAGE = english);
-- postgres: CREATE text SEARCH CONFIGURATION stems (PARSER = default);
-- postgres: ALTER text SEARCH CONFIGURATION stems ADD MAPPING FOR asciiword, word, numword, uint, sfloat WITH stems;
-- postgres: CREATE FUNCTION plain(text) RETURNS text IMMUTABLE RETURN regexp_replace(normalize($1, NFD), '[\u0300-\u036f]', '', 'g');
-- postgres: CREATE TABLE document_words (rowid BIGINT PRIMARY KEY, kind text NOT NULL, text text NOT NULL,
-- postgres: 	words tsvector GENERATED ALWAYS AS (to_tsvector('stems', regexp_replace(plain(left(text, 150000)), '[!-/:-@\[-`{-~]', ' ', 'g'))) STORED);
-- postgres: CREATE INDEX document_words_by_word ON document_words USING gin (words);
