/* timerctl import. The input is read once, into memory, so that what is set is what was checked. */
#include <inttypes.h>
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/info.h"
#include "client/cli/schedule/param_set.h"
#include "client/cli/text/zone.h"
#include "client/cli/transfer/entries.h"
#include "client/cli/transfer/own_clocks.h"
#include "client/cli/transfer/plain_import.h"
#include "client/cli/transfer/records.h"
#include "client/common/describe.h"
#include "client/runner/ensure.h"

enum {
    PROGRESS_INTERVAL = 4096
};

struct item {
    struct record_place place; /* zero for a plain entry, so those keep the file's order */
    struct entry entry;
};

struct import {
    bool allows_commands;
    bool has_commands;
    bool has_records;
    json_t *dependent; /* as in plain_import.h */
    json_t *clocks;    /* as in own_clocks.h */
    struct record_place place;
    struct entries entries;
    struct buffer items; /* of struct item */
};

/* It looks at every member, since a key may be repeated.
 * NOLINTNEXTLINE(misc-no-recursion): it goes one level down. */
static bool names_runners_queue(struct text object, bool is_nested)
{
    FOR_EACH_MEMBER (key, value, object) {
        if ((value_is(key, "queue") || value_is(key, "failure_queue")) &&
            (value_is(value, RUN_QUEUE_NAME) || value_is(value, RUN_FAILURES_QUEUE_NAME)))
            return true;
        if (!is_nested && value_is(key, "terms") && names_runners_queue(value, true))
            return true;
    }
    return false;
}

static bool has_hook(const struct command_payload *payload)
{
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++)
        if (command_keys[id].type == COMMAND_SHELL && payload->values[id].bytes)
            return true;
    return false;
}

/* An update names no queue, yet can change the command of a timer or of a failure's report. */
static bool is_command(struct text entry)
{
    if (names_runners_queue(entry, false))
        return true;
    if (!value_is(scan_find(entry, "if_exists"), "update"))
        return false;
    const struct text payload = scan_find(entry, "payload");
    const struct command_payload command = command_payload_read(payload);
    const struct command_payload reported =
        command_payload_read(command.values[COMMAND_KEY_PAYLOAD]);
    return command_payload_is_command(&command) || has_hook(&command) || has_hook(&reported);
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

static bool take_entry(struct import *import, const struct entry *entry, struct fault *fault)
{
    const struct text text = entries_text(&import->entries, entry);
    if (entry->fault)
        return REFUSE_VALUE(fault, "%s", entry->fault);
    if (!check_entry(import, text, !import->entries.is_array, fault))
        return false;
    struct item item = {.entry = *entry};
    if (records_is_one(text)) {
        records_place(entry->line, text, import->clocks, &import->place);
        item.place = import->place;
        import->has_records = true;
    } else if (!plain_check(text, import->dependent, fault)) {
        return false;
    }
    buffer_add(&import->items, (struct text){(const char *)&item, sizeof item});
    return true;
}

static int compare_items(const void *one, const void *other)
{
    const struct item *a = one;
    const struct item *b = other;
    if (a->place.part != b->place.part)
        return a->place.part < b->place.part ? -1 : 1;
    if (a->place.depth != b->place.depth)
        return a->place.depth > b->place.depth ? -1 : 1;
    if (a->place.id != b->place.id)
        return a->place.id < b->place.id ? -1 : 1;
    return a->entry.start < b->entry.start ? -1 : 1;
}

static bool read_entries(struct import *import, const char *path, struct problems *problems)
{
    struct entries *entries = &import->entries;
    if (!entries_open(entries, path))
        return false;
    for (struct entry entry = {0};
         !entry.fault && !problems->has_more && entries_next(entries, &entry);) {
        struct fault fault;
        if (!take_entry(import, &entry, &fault))
            problems_note(problems, entry.line, STATUS_REFUSED, fault.message);
        if (entry.line % PROGRESS_INTERVAL == 0)
            progress_show("Reading",
                          entries->input.size ? (double)entry.start / (double)entries->input.size
                                              : 0,
                          phrase_of("line %" PRIu64, entry.line).text);
    }
    qsort((void *)string_of(&import->items), import->items.length / sizeof(struct item),
          sizeof(struct item), compare_items);
    return !entries->input.has_failed;
}

static enum status make_pass(struct import *import, struct pass *pass)
{
    struct plain *plain = plain_begin(pass, import->dependent);
    struct records *records = records_begin(pass, import->clocks);
    const struct item *items = (const void *)import->items.bytes;
    const size_t count = import->items.length / sizeof *items;
    for (size_t done = 0; done < count && pass->link->timerd && !pass->problems.has_more; done++) {
        const uint64_t line = items[done].entry.line;
        const struct text entry = entries_text(&import->entries, &items[done].entry);
        if (items[done].place.part > 0 && plain) {
            plain_end(plain);
            plain = NULL;
        }
        if (plain)
            plain_add(plain, line, entry);
        else
            records_add(records, line, entry);
        if (done % PROGRESS_INTERVAL == PROGRESS_INTERVAL - 1)
            progress_show(pass->is_check ? "Checking" : "Importing", (double)done / (double)count,
                          format_count((int64_t)done + 1, "line").text);
    }
    if (plain)
        plain_end(plain);
    records_end(records);
    return pass->link->timerd ? pass->problems.status : STATUS_NO_DAEMON;
}

static enum status clear_clocks(const struct import *import, struct pass *pass)
{
    json_auto_t *replaced = allocated(json_object());
    const struct item *items = (const void *)import->items.bytes;
    for (size_t i = 0; i < import->items.length / sizeof *items; i++) {
        const struct text entry = entries_text(&import->entries, &items[i].entry);
        if (field_is(entry, "record", "timer"))
            json_object_set_nocheck(replaced, field_phrase(entry, "name").text, json_null());
    }
    return own_clocks_clear(pass, import->clocks, replaced);
}

static enum status check_file(struct import *import, const char *path, struct pass *pass)
{
    if (!read_entries(import, path, &pass->problems))
        return STATUS_REFUSED;
    TRY(info_fetch(pass->link));
    /* Only a fleet is given another name for it. */
    const char *zone = zone_name("local");
    pass->zone = zone && strcmp(zone, "local") != 0 ? zone : NULL;
    enum status status = make_pass(import, pass);
    if (status == STATUS_DONE && pass->has_met_live_clock)
        status = clear_clocks(import, pass);
    problems_print(&pass->problems);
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
    problems_print(&pass->problems);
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
                            .dependent = allocated(json_object()),
                            .clocks = allocated(json_object())};
    struct pass check = {.link = link, .is_check = true};
    enum status status = check_file(&import, invocation->arguments[0], &check);
    if (status == STATUS_DONE)
        status = set_file(&import, &(struct pass){.link = link, .zone = check.zone});
    json_decref(import.dependent);
    json_decref(import.clocks);
    entries_close(&import.entries);
    buffer_free(&import.items);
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
    ARGUMENTS(0, 1, VALUE_FILE),
    .perform = perform_import,
};
