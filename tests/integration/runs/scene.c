#include "tests/integration/runs/scene.h"

struct client *scene_open(struct daemon **daemon)
{
    struct client *runner = serve_fake(daemon);
    call(runner, "job.take", "{'queue':'run','prefetch':10}");
    return runner;
}

void scene_set(struct client *runner, const char *name, const char *more)
{
    call(runner, "timer.set",
         "{'name':'%s','every':'1h','queue':'run','history':20,"
         "'payload':{'argv':['true'],'cwd':'/'}%s%s}",
         name, strstr(more, "attempts") ? "" : ",'attempts':1", more);
}

const char *scene_await_job(struct client *runner)
{
    for (;;) {
        const json_t *event = next_event(runner);
        if (strcmp(string_at(event, "method"), "job.assigned") == 0)
            return string_at(event, "params.job");
    }
}

const char *scene_start(struct client *runner, const char *name)
{
    call(runner, "timer.trigger", "{'name':'%s'}", name);
    return scene_await_job(runner);
}

void scene_print(struct client *runner, const char *job, int offset, const char *output)
{
    call(runner, "job.touch",
         "{'job':'%s','progress':{'host':'db1','pid':42,'offset':%d,'output':'%s'}}", job, offset,
         output);
}

void scene_end(struct client *runner, const char *job, int exit, const char *output)
{
    call(runner, exit == 0 ? "job.ack" : "job.retry",
         "{'job':'%s','result':{'exit':%d,'output':'%s'}}", job, exit, output);
}

void scene_run(struct client *runner, const char *name, int exit, const char *output)
{
    scene_end(runner, scene_start(runner, name), exit, output);
}
