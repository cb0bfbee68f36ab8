-- +goose Up

-- A tool that the operator allows for one turn only.
CREATE TABLE allowances (
	message BIGINT PRIMARY KEY REFERENCES messages,
	seat    TEXT NOT NULL,
	tool    TEXT NOT NULL
);
