-- From version 1 to version 2, for the control tables. Once released, this must never change.

-- Each has one row. A key keeps it so, and lets a table that is published be updated.
ALTER TABLE version ADD COLUMN only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row);
ALTER TABLE fence ADD COLUMN only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row);
ALTER TABLE active ADD COLUMN only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row);
