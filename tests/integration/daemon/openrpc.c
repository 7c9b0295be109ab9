#include "tests/integration/daemon/openrpc.h"

const json_t *openrpc(void)
{
    static const json_t *document;
    if (!document) {
        const char *path = test_format("%s/proto/openrpc.json", source_root);
        document = json_parse(text_of(read_file(path, NULL)));
    }
    return document;
}

const json_t *openrpc_resolve(const json_t *part)
{
    if (json_object_get(part, "allOf"))
        part = json_at(part, "allOf.0");
    if (!json_object_get(part, "$ref"))
        return part;
    char *path = test_format("%s", string_at(part, "$ref") + strlen("#/"));
    for (char *slash = path; (slash = strchr(slash, '/'));)
        *slash = '.';
    return json_at(openrpc(), path);
}

const json_t *openrpc_find(const json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *part = openrpc_resolve(json_array_get(list, i));
        if (strcmp(string_at(part, "name"), name) == 0)
            return part;
    }
    test_fail("openrpc.json does not describe %s", name);
}
