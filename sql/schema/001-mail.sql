-- The ledger of mail.

CREATE TABLE mailings (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL, -- user, group, admins or notice
    name TEXT NOT NULL, -- of the user or group; empty for admins
    period_start INTEGER NOT NULL,
    period_end INTEGER NOT NULL,
    address TEXT NOT NULL,
    state TEXT NOT NULL, -- sending until sendmail has answered, then sent or failed
    attempt_time INTEGER NOT NULL,
    UNIQUE (kind, name, period_start, period_end)
);

-- The rules that a user's message warned about.
CREATE TABLE mailed_findings (
    mailing INTEGER NOT NULL,
    rule TEXT NOT NULL,
    PRIMARY KEY (mailing, rule)
) WITHOUT ROWID;
