/* Dates in the forms that people and other programs write. */
#pragma once

#include "client/common/format.h"

/* Rewrites a date at the start, such as "2027/03/04" or "Thu, 4 Mar 2027", as "2027-03-04". Any
 * other text stays as it is, and so does a date with the wrong weekday. */
struct phrase date_make_iso(const char *text);
