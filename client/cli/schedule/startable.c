#include "client/cli/schedule/startable.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/common/json.h"
#include "proto/command_payload.h"
#include "proto/reader.h"

/* What systemd gives a service. */
#define SERVICE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

enum finding {
    MISSING,
    NOT_EXECUTABLE,
    FOUND,
};

static enum finding look_at(const char *folder, struct text within, const char *program)
{
    AUTO(buffer) path = {0};
    if ((within.length > 0 ? within.bytes[0] : program[0]) != '/')
        buffer_printf(&path, "%s/", folder);
    if (within.length > 0)
        buffer_printf(&path, "%.*s/", TEXT_ARGS(within));
    buffer_add(&path, text_of(program));
    struct stat file;
    if (stat(string_of(&path), &file) != 0)
        return MISSING;
    return S_ISREG(file.st_mode) && access(string_of(&path), X_OK) == 0 ? FOUND : NOT_EXECUTABLE;
}

bool startable_is_on_path(const char *program, const char *path, const char *folder)
{
    for (struct text rest = text_of(path); rest.bytes;)
        if (look_at(folder, read_part(&rest, ':'), program) == FOUND)
            return true;
    return false;
}

static void advise(const char *program, const char *folder, bool is_in_file)
{
    const size_t variable = strcspn(program, "=/ ");
    const struct text shown = text_excerpt(text_of(program));
    if (variable > 0 && program[variable] == '=')
        hint("No shell reads it. Give the variable in %s, or the whole line in %s.",
             is_in_file ? "env" : "--env", is_in_file ? "shell" : "--shell");
    else if (strpbrk(program, " \t|&;<>$*~`"))
        hint("No shell reads it, so all that is one name. For a shell, write: %s '%.*s'",
             is_in_file ? "shell:" : "--shell", TEXT_ARGS(shown));
    else if (strchr(program, '/'))
        hint("Check the path, or choose the folder with %s.", is_in_file ? "chdir" : "--chdir");
    else if (look_at(folder, TEXT(""), program) != MISSING)
        hint("For the file in that folder, write ./%s", program);
    else
        hint("Give its full path or, if it is built into the shell, use %s.",
             is_in_file ? "shell" : "--shell");
}

/* The kernel refuses a script whose interpreter is missing, or seems so because of a CR. */
static bool warn_of_interpreter(const char *program, const char *folder)
{
    char line[256] = "";
    AUTO_STRING *path = string_printf("%s/%s", program[0] == '/' ? "" : folder, program);
    FILE *script = fopen(path, "re");
    const bool is_script =
        script && fgets(line, sizeof line, script) && strncmp(line, "#!", 2) == 0;
    if (script)
        fclose(script);
    if (!is_script)
        return false;
    const bool has_return = strstr(line, "\r\n") != NULL;
    char *interpreter = line + 2 + strspn(line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    if (!has_return && (!*interpreter || look_at(folder, TEXT(""), interpreter) == FOUND))
        return false;
    complain("warning: the runner will not be able to start '%s': %s", program,
             has_return ? "its first line ends in CRLF"
                        : phrase_of("there is no interpreter %s", interpreter).text);
    hint(has_return ? "Save it with LF line ends." : "Install that, or mend the script's #! line.");
    return true;
}

static bool check(const char *program, const char *folder, const char *own_path, bool is_in_file)
{
    const bool is_path = strchr(program, '/') != NULL;
    const enum finding finding =
        is_path ? look_at(folder, TEXT(""), program)
        : startable_is_on_path(program, own_path ? own_path : SERVICE_PATH, folder) ? FOUND
                                                                                    : MISSING;
    if (finding == FOUND)
        return is_path && warn_of_interpreter(program, folder);
    if (!is_path && !own_path && startable_is_on_path(program, getenv("PATH"), folder)) {
        complain("warning: '%s' is in your PATH, but not in that of a runner under systemd",
                 program);
        hint("Give its full path, or a PATH in %s.", is_in_file ? "env" : "--env");
    } else if (finding == NOT_EXECUTABLE) {
        complain("warning: the runner will not be able to start '%s': it is not an executable file",
                 program);
        hint("For a script, run: chmod +x %s", program);
    } else {
        const bool is_relative = is_path && program[0] != '/';
        complain("warning: the runner will not be able to start '%s': there is no such program%s%s",
                 program, is_relative ? " in " : "", is_relative ? folder : "");
        advise(program, folder, is_in_file);
    }
    return true;
}

bool startable_warn(struct text params, bool is_in_file)
{
    const struct text job = scan_find(params, "payload");
    const struct text own_path = scan_find(scan_find(job, "env"), "PATH");
    struct scanner words = items_of(command_payload_read(job).values[COMMAND_KEY_ARGV]);
    struct text first;
    if (!items_next(&words, &first))
        return false;
    AUTO(buffer) program = bare_of(first);
    AUTO(buffer) folder = bare_of(scan_find(job, "cwd"));
    AUTO(buffer) path = bare_of(own_path);
    return *string_of(&folder) != '~' &&
           check(string_of(&program), string_of(&folder), own_path.bytes ? string_of(&path) : NULL,
                 is_in_file);
}
