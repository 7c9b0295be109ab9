/* The names of time zones, as people type them. */
#pragma once

/* Gives each part of `name` the case of the file in tzdata's `folder` that it matches. */
void zone_name_mend_case(const char *folder, char *name);
