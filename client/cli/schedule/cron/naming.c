#include "client/cli/schedule/cron/naming.h"

#include "client/cli/command.h"
#include "client/cli/schedule/digest.h"
#include "client/cli/schedule/words.h"
#include "proto/reader.h"

enum {
    LONGEST_STEM = 32
};

/* "/usr/local/bin/backup.sh" gives "backup". */
static struct text stem_of(struct text word)
{
    struct text stem = {0};
    for (struct text rest = word; rest.bytes;)
        stem = read_part(&rest, '/');
    while (stem.length > 0 && !ascii_is_letter(read_peek(stem)) && !ascii_is_digit(read_peek(stem)))
        read_bytes(&stem, 1);
    size_t length = 0;
    while (length < stem.length && length < LONGEST_STEM &&
           (ascii_is_letter(stem.bytes[length]) || ascii_is_digit(stem.bytes[length]) ||
            text_has_byte(TEXT("-_"), stem.bytes[length])))
        length++;
    return read_bytes(&stem, length);
}

bool naming_is_wrapper(struct text program)
{
    return words_have(WORDS("nice", "ionice", "nohup", "env", "exec", "time", "timeout", "chronic",
                            "sudo", "then", "sh", "bash", "python", "python3", "perl", "php",
                            "node", "ruby"),
                      program);
}

/* Passes over commands that only prepare, and programs that only run another. */
static struct text main_program(struct text command)
{
    const char *const *preparing =
        WORDS("cd", "test", "[", "[[", "command", "sleep", "if", ".", "source", "export", "umask");
    struct text fallback = TEXT("job");
    bool is_passing = false;
    while (command.length > 0 && read_peek(command) != '#') {
        const struct text word = crontab_read_word(&command);
        const struct text stem = stem_of(word);
        const bool is_step = is_passing || words_have(preparing, word);
        const bool is_name = ascii_is_letter(read_peek(stem)) && !text_has_byte(word, '=') &&
                             !text_has_byte(TEXT("-<>"), read_peek(word));
        if (is_name && !is_passing)
            fallback = stem;
        if (is_name && !is_step && !naming_is_wrapper(stem))
            break;
        is_passing = (is_step || text_equal(word, TEXT("-e"))) &&
                     !(word.length > 0 && text_has_byte(TEXT(";&|"), word.bytes[word.length - 1]));
    }
    return fallback;
}

struct phrase naming_of_job(const struct crontab_job *job)
{
    uint32_t digest = digest_add(DIGEST_START, buffer_text(&job->schedule.expression));
    digest = digest_add(digest, crontab_trimmed(job->rest));
    return phrase_of("%.*s-%06x", TEXT_ARGS(main_program(buffer_text(&job->command))),
                     (unsigned)(digest >> 8));
}
