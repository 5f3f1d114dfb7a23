"""The history's tables, and how each version of them becomes the next."""

# Conditions on a row of `attempts`. A query must spell one just so for SQLite to use its index.
DAYS = "mode = 'days' AND status = 'ok'"
STANDING = f"{DAYS} AND withdrawn = 0 AND replaced_by IS NULL AND undated = 0"
TAKEN_BACK = "withdrawn > 0"
UNDATED = "undated = 1"
# A date within three days of the start of a roll's week. Version 1 stored no week, only the throw's time.
ROUGH_WEEK_START = "coalesce(week, date(substr(time, 1, 10), '+3 days'))"

# Each takes a file from the version before to the next. Semicolons only separate statements.
MIGRATIONS = (
    """CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,    -- Local time with its offset, in ISO 8601.
    mode TEXT NOT NULL,    -- The game.
    origin TEXT NOT NULL,  -- camera, recording, simulated, typed or photo
    source TEXT NOT NULL,  -- pi, usb:N or a file
    model TEXT NOT NULL,
    status TEXT NOT NULL,  -- ok, start_over, turn_ended, refused or error
    blue INTEGER,
    white INTEGER,
    dice TEXT NOT NULL,    -- For people: "blue 3, white 5".
    result TEXT NOT NULL,  -- For people: "Tue Thu Fri".
    fields TEXT NOT NULL   -- The object that --json printed.
    )""",
    # The first day of the week that a roll's days are for, and whether they were taken back.
    "ALTER TABLE attempts ADD week TEXT; ALTER TABLE attempts ADD withdrawn INTEGER NOT NULL DEFAULT 0",
    # Which roll replaced this one, and whether it was thrown before the clock was set. `events` holds the
    # calendar as it was last given out, and `notes` single values. The weeks in `old_weeks` keep their UIDs.
    f"""ALTER TABLE attempts ADD replaced_by INTEGER;
    ALTER TABLE attempts ADD undated INTEGER NOT NULL DEFAULT 0;
    UPDATE attempts SET replaced_by = later.next FROM (
        SELECT id, lead(id) OVER (PARTITION BY {ROUGH_WEEK_START} ORDER BY id) AS next
        FROM attempts WHERE {DAYS} AND withdrawn = 0
    ) AS later WHERE attempts.id = later.id AND later.next;
    CREATE INDEX standing ON attempts ({ROUGH_WEEK_START}) WHERE {STANDING};
    CREATE INDEX taken_back ON attempts (withdrawn) WHERE {TAKEN_BACK};
    CREATE INDEX undated ON attempts (undated) WHERE {UNDATED};
    CREATE INDEX replaced ON attempts (replaced_by) WHERE replaced_by IS NOT NULL;
    CREATE TABLE events (
        name TEXT PRIMARY KEY, content TEXT NOT NULL, sequence INTEGER NOT NULL, ics TEXT NOT NULL
    );
    CREATE TABLE old_weeks (near TEXT);
    INSERT INTO old_weeks SELECT DISTINCT {ROUGH_WEEK_START} FROM attempts WHERE {DAYS};
    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    INSERT INTO notes VALUES ('identity', lower(hex(randomblob(8))))""",
)
VERSION = len(MIGRATIONS)
