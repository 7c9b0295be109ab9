/* timerctl import. The input is read once, into a sorter, so that what is set is what was checked,
 * and a pipe of any length will do. */
#include <inttypes.h>
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/info.h"
#include "client/cli/schedule/members.h"
#include "client/cli/schedule/program.h"
#include "client/cli/text/zone.h"
#include "client/cli/transfer/entries.h"
#include "client/cli/transfer/plain.h"
#include "client/cli/transfer/records.h"
#include "client/cli/transfer/sorter.h"
#include "client/common/describe.h"
#include "client/runner/ensure.h"

enum {
    PROGRESS_INTERVAL = 4096
};

struct import {
    bool allows_commands;
    bool has_commands;
    bool has_records;
    json_t *dependent; /* as in plain.h */
    struct sorter entries;
    uint64_t count;
};

/* It looks at every member, since a key may be repeated.
 * NOLINTNEXTLINE(misc-no-recursion): it goes one level down. */
static bool names_runners_queue(struct text object, bool is_nested)
{
    struct scanner members = scanner_of(object);
    if (!scan_open(&members, '{'))
        return false;
    for (struct text key; scan_member(&members, &key);) {
        const struct text value = scan_value(&members);
        if ((members_value_is(key, "queue") || members_value_is(key, "failure_queue")) &&
            (members_value_is(value, RUN_QUEUE) || members_value_is(value, PROGRAM_FAILURE_QUEUE)))
            return true;
        if (!is_nested && members_value_is(key, "terms") && names_runners_queue(value, true))
            return true;
    }
    return false;
}

/* An update names no queue, yet can change the command of a timer or of a failure's report. */
static bool is_command(struct text entry)
{
    if (names_runners_queue(entry, false))
        return true;
    if (!members_value_is(scan_find(entry, "if_exists"), "update"))
        return false;
    const struct text payload = scan_find(entry, "payload");
    return field_exists(payload, "argv") || field_exists(payload, "on_failure") ||
           field_exists(scan_find(payload, "payload"), "on_failure");
}

static bool check_entry(struct import *import, struct text entry, bool is_line, struct fault *fault)
{
    struct phrase why;
    if (!json_text_is_valid(entry, &why))
        return REFUSE_VALUE(fault, "not JSON: %s%s", why.text,
                            is_line && strstr(why.text, "end of file")
                                ? "; each timer must be whole on one line, or all in one array"
                                : "");
    struct scanner scanner = scanner_of(entry);
    if (!scan_open(&scanner, '{'))
        return REFUSE_VALUE(fault,
                            "each timer must be one JSON object, as 'timerctl export' writes them");
    if (is_command(entry)) {
        import->has_commands = true;
        if (!import->allows_commands)
            return REFUSE_VALUE(
                fault, "this timer runs a command; if you trust the file, add --allow-commands");
    }
    return true;
}

/* Records have keys and plain entries have none, so those keep the file's order. */
static bool take_entry(struct import *import, const struct entry *entry, bool is_line,
                       struct buffer *key, struct fault *fault)
{
    if (entry->fault)
        return REFUSE_VALUE(fault, "%s", entry->fault);
    if (!check_entry(import, entry->text, is_line, fault))
        return false;
    const bool is_record = records_is_one(entry->text);
    if (is_record)
        records_make_key(entry->text, key);
    else if (!plain_check(entry->text, import->dependent, fault))
        return false;
    import->has_records |= is_record;

    /* An array may be all on one line, so the count gives the order and the line goes along. */
    struct buffer value = {0};
    buffer_add(&value, (struct text){(const char *)&entry->line, sizeof entry->line});
    buffer_add(&value, entry->text);
    string_of(&value);
    sorter_add(&import->entries, (struct sorter_item){is_record ? buffer_text(key) : TEXT(""),
                                                      import->count++, buffer_text(&value)});
    buffer_free(&value);
    return true;
}

static bool read_entries(struct import *import, const char *path, struct problems *problems)
{
    struct entries entries;
    struct entry entry;
    struct buffer key = {0};
    const bool is_open = entries_open(&entries, path);
    while (is_open && !problems->has_more && !import->entries.has_failed &&
           entries_next(&entries, &entry)) {
        struct fault fault;
        if (!take_entry(import, &entry, !entries.is_array, &key, &fault))
            problems_note(problems, entry.line, STATUS_REFUSED, fault.message);
        if (import->count % PROGRESS_INTERVAL == PROGRESS_INTERVAL - 1)
            progress_show(
                "Reading",
                entries.input.size ? (double)entries.input.offset / (double)entries.input.size : 0,
                phrase_of("line %" PRIu64, entry.line).text);
    }
    const bool is_read = is_open && !entries.input.has_failed && !import->entries.has_failed;
    buffer_free(&key);
    entries_close(&entries);
    return is_read;
}

static enum status make_pass(struct import *import, struct pass *pass)
{
    struct plain *plain = plain_begin(pass, import->dependent);
    struct records *records = records_begin(pass);
    struct sorter_item item;
    sorter_rewind(&import->entries);
    for (uint64_t done = 0;
         pass->link->timerd && !pass->problems.has_more && sorter_next(&import->entries, &item);
         done++) {
        uint64_t line;
        memcpy(&line, item.value.bytes, sizeof line);
        const struct text entry = {item.value.bytes + sizeof line, item.value.length - sizeof line};
        if (item.key.length > 0 && plain) {
            plain_end(plain);
            plain = NULL;
        }
        if (plain)
            plain_add(plain, line, entry);
        else
            records_add(records, line, entry);
        if (done % PROGRESS_INTERVAL == PROGRESS_INTERVAL - 1)
            progress_show(pass->is_check ? "Checking" : "Importing",
                          (double)done / (double)import->count,
                          format_count((int64_t)done + 1, "line").text);
    }
    if (plain)
        plain_end(plain);
    records_end(records);
    problems_print(&pass->problems);
    return !pass->link->timerd          ? STATUS_NO_DAEMON
           : import->entries.has_failed ? STATUS_REFUSED
                                        : pass->problems.status;
}

static enum status check_file(struct import *import, const char *path, struct pass *pass)
{
    enum status status = read_entries(import, path, &pass->problems) ? STATUS_DONE : STATUS_REFUSED;
    if (status == STATUS_DONE)
        status = info_fetch(pass->link);
    if (status == STATUS_DONE && import->has_records)
        status = link_require(pass->link, "a file from 'export --full'");
    if (status != STATUS_DONE)
        return status;
    /* Only a fleet is given another name for it. */
    const char *zone = zone_name("local");
    pass->zone = zone && strcmp(zone, "local") != 0 ? zone : NULL;
    status = make_pass(import, pass);
    if (status == STATUS_DONE)
        return status;
    complain("nothing was imported");
    if (status == STATUS_EXISTS && import->has_records)
        hint("To replace a clock and all that is on it, first run 'timerctl clock delete NAME'.");
    return status == STATUS_NO_DAEMON || status == STATUS_EXISTS ? status : STATUS_REFUSED;
}

static enum status set_file(struct import *import, struct pass *pass)
{
    const enum status status = make_pass(import, pass);
    const struct phrase count = format_count(pass->imported, "timer");
    if (pass->skipped > PROBLEMS_SHOWN)
        complain("%s were skipped so", format_count(pass->skipped, "timer").text);
    if (status != STATUS_DONE)
        complain("%s%s imported", pass->link->timerd ? "" : "at least ", count.text);
    else if (pass->link->json)
        say("{\"count\":%" PRId64 "}", pass->imported);
    else
        say("Imported %s", count.text);
    if (status == STATUS_DONE && import->has_commands)
        ensure_runner(pass->link);
    return status;
}

static enum status perform_import(const struct invocation *invocation, struct link *link)
{
    struct import import = {.allows_commands = flag_value(invocation, "allow-commands"),
                            .dependent = allocated(json_object())};
    struct pass check = {.link = link, .is_check = true};
    enum status status = check_file(&import, invocation->arguments[0], &check);
    if (status == STATUS_DONE)
        status = set_file(&import, &(struct pass){.link = link, .zone = check.zone});
    json_decref(import.dependent);
    sorter_free(&import.entries);
    return status;
}

const struct command import_command = {
    .name = "import",
    .usage = "[FILE] [--allow-commands]",
    .summary = "Set the timers in a file that export wrote",
    .details = WORDS(
        "It reads both forms of export, as lines or as one JSON array. The whole file is checked",
        "first, and if any line is bad, nothing is set. A timer whose until has passed is skipped.",
        "With no FILE, or '-', it reads standard input."),
    .examples = WORDS("timerctl import timers.jsonl",
                      "timerctl --user export --full | timerctl --system import --allow-commands"),
    .flags =
        FLAGS(FLAG("allow-commands", NULL, "accept timers that have the runner run a command")),
    .max_arguments = 1,
    .argument_kind = VALUE_FILE,
    .perform = perform_import,
};
