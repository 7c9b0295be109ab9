/* timerctl __complete -- WORD... PARTIAL, behind the scripts in completion/.
 *
 * The words are those after "timerctl", unquoted. The first line printed says what fits: "files",
 * "folders", "program N" (a command line that starts at the Nth word), or "words", which is then
 * followed by a line "WORD<tab>DESCRIPTION" for each. Quoting them is left to the shell. */
#pragma once

/* There is at least one word, and NULL after the last. */
void complete_words(char *const *words);
