"""The history's tables, and how each version of them becomes the next."""

DAYS = "mode = 'days' AND status = 'ok'"
# A query must spell a condition just so for SQLite to use its index.
STANDING = f"{DAYS} AND withdrawn = 0 AND replaced_by IS NULL AND undated = 0"
# A date within three days of the start of a roll's week. Version 1 stored no week, only the throw's time.
ROUGH_WEEK_START = "coalesce(week, date(substr(time, 1, 10), '+3 days'))"
WEEK_START = f"date({ROUGH_WEEK_START}, '-3 days', 'weekday ' || :first_day)"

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
    CREATE INDEX taken_back ON attempts (withdrawn) WHERE withdrawn > 0;
    CREATE INDEX undated ON attempts (undated) WHERE undated = 1;
    CREATE INDEX replaced ON attempts (replaced_by) WHERE replaced_by IS NOT NULL;
    CREATE TABLE events (
        name TEXT PRIMARY KEY, content TEXT NOT NULL, sequence INTEGER NOT NULL, ics TEXT NOT NULL
    );
    CREATE TABLE old_weeks (near TEXT);
    INSERT INTO old_weeks SELECT DISTINCT {ROUGH_WEEK_START} FROM attempts WHERE {DAYS};
    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    INSERT INTO notes VALUES ('identity', lower(hex(randomblob(8))))""",
    # `roll` is the id that a roll got as it was thrown, and that `replaced_by` names. `id` numbers the rows.
    # `recording` is a replayed file's fingerprint, and `replayed` marks a throw that an earlier replay gave.
    # Every roll of days now has its week, and each week one plan. An event's `day` is its local date.
    f"""ALTER TABLE attempts ADD roll INTEGER;
    ALTER TABLE attempts ADD recording TEXT;
    ALTER TABLE attempts ADD replayed INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE events ADD day TEXT;
    DROP INDEX taken_back;
    DROP INDEX replaced;
    UPDATE attempts SET roll = id;
    UPDATE attempts SET week = {WEEK_START} WHERE {DAYS} AND week IS NULL AND undated = 0;
    UPDATE attempts SET replaced_by = later.next FROM (
        SELECT id, lead(id) OVER (PARTITION BY {WEEK_START} ORDER BY id) AS next
        FROM attempts WHERE {STANDING}
    ) AS later WHERE attempts.id = later.id AND later.next;
    UPDATE attempts SET replayed = 1 WHERE origin = 'recording' AND id NOT IN (
        SELECT min(id) FROM attempts WHERE origin = 'recording'
        GROUP BY mode, source, iif(json_valid(fields), json_remove(fields, '$.dates'), id)
    );
    DELETE FROM notes WHERE name = 'tally' AND EXISTS (SELECT * FROM attempts WHERE replayed);
    DROP INDEX standing;
    CREATE INDEX standing ON attempts (week) WHERE {STANDING};
    CREATE INDEX weeks ON attempts (week) WHERE week IS NOT NULL;
    CREATE UNIQUE INDEX rolls ON attempts (roll);
    CREATE INDEX recordings ON attempts (recording, dice) WHERE recording IS NOT NULL""",
)
VERSION = len(MIGRATIONS)
