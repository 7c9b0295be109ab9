/* Holds proto/openrpc.json to the daemon's method table, in both directions. */
#include "daemon/rpc/methods/method.h"
#include "tests/integration/daemon/openrpc.h"

static bool is_among(const char *word, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++)
        if (strcmp(word, json_string_value(json_array_get(words, i))) == 0)
            return true;
    return false;
}

static bool has_same_words(const struct param *param, const json_t *schema)
{
    const json_t *described = json_object_get(schema, "enum");
    size_t count = 0;
    for (; param->words[count]; count++)
        if (!is_among(param->words[count], described))
            return false;
    return count == json_array_size(described);
}

static bool is_schema(const json_t *schema, const char *name)
{
    return schema == json_object_get(json_at(openrpc(), "components.schemas"), name);
}

static bool has_type(const json_t *schema, const char *type)
{
    const char *described = json_string_value(json_object_get(schema, "type"));
    return described && strcmp(described, type) == 0;
}

static bool is_number(const json_t *value, int64_t number, int64_t unit)
{
    return json_is_number(value) && json_number_value(value) == (double)number / (double)unit;
}

static bool has_range(const struct param *param, const json_t *schema, int64_t unit)
{
    return is_number(json_object_get(schema, "minimum"), param->least, unit) &&
           is_number(json_object_get(schema, "maximum"), param->most, unit);
}

static bool type_agrees(const struct param *param, const json_t *written)
{
    const json_t *schema = openrpc_resolve(written);
    const json_t *least = json_object_get(written, "minimum");
    switch (param->type) {
    case PARAM_NAME:
        return is_schema(schema, "Name");
    case PARAM_GROUP:
        return is_schema(schema, "Group");
    case PARAM_PATTERN:
        return is_schema(schema, "Pattern");
    case PARAM_PATTERNS:
        return is_schema(schema, "Patterns");
    case PARAM_LINES:
        return is_schema(schema, "Lines");
    case PARAM_ARRAY:
        return has_type(schema, "array");
    case PARAM_STRING:
        return has_type(schema, "string") && json_object_size(schema) <= 3 && schema == written;
    case PARAM_WORD:
        return has_same_words(param, schema);
    case PARAM_BOOLEAN:
        return has_type(schema, "boolean");
    case PARAM_INTEGER:
        return has_type(schema, "integer") && has_range(param, schema, 1);
    case PARAM_SCALE:
        return has_type(schema, "number") && has_range(param, schema, SECOND);
    case PARAM_DURATION:
    case PARAM_FINE_DURATION:
        return is_schema(schema, "Duration") &&
               (least ? is_number(least, param->least, SECOND) : param->least == 0);
    case PARAM_SIGNED_DURATION:
        return is_schema(schema, "SignedDuration");
    case PARAM_INSTANT:
        return is_schema(schema, "Instant");
    case PARAM_JSON:
        return is_schema(schema, "Payload") &&
               is_number(json_object_get(written, "x-maxBytes"), param->most, 1);
    }
    return false;
}

/* A default that depends on other params, or is text, is not in the table; other tests show it. */
static bool default_agrees(const struct param *param, const json_t *described)
{
    switch (param->type) {
    case PARAM_BOOLEAN:
        return json_equal(described, json_boolean(param->fallback));
    case PARAM_WORD:
        return !described || text_equal(text_of(json_string_value(described)),
                                        text_of(param->words[param->fallback]));
    case PARAM_INTEGER:
    case PARAM_SCALE:
    case PARAM_DURATION:
        if (!described)
            return param->fallback <= 0 || param->fallback == NEVER;
        return is_number(described, param->fallback, param->type == PARAM_INTEGER ? 1 : SECOND);
    default:
        return !described || json_is_string(described);
    }
}

/* What timer.edit is not given stays as it is, so a generated client must not fill it in. */
static bool has_defaults(const struct method *method)
{
    return !text_equal(method->name, TEXT("timer.edit"));
}

static void check_method(const struct method *method, struct buffer *complaints)
{
    const json_t *params =
        json_at(openrpc_find(json_at(openrpc(), "methods"), method->name.bytes), "params");
    if (json_array_size(params) != (size_t)method->param_count)
        buffer_printf(complaints, "%s: the number of params; ", method->name.bytes);
    for (int i = 0; i < method->param_count; i++) {
        const struct param *param = &method->params[i];
        const json_t *described = openrpc_find(params, param->name.bytes);
        const json_t *schema = json_at(described, "schema");
        const bool is_required = json_is_true(json_object_get(described, "required"));
        const char *wrong =
            is_required != param->is_required ? "required"
            : !type_agrees(param, schema)     ? "type or range"
            : has_defaults(method) && !default_agrees(param, json_object_get(schema, "default"))
                ? "default"
                : NULL;
        if (wrong)
            buffer_printf(complaints, "%s %s: %s; ", method->name.bytes, param->name.bytes, wrong);
    }
}

TEST(the_document_describes_each_method_and_no_other)
{
    struct buffer complaints = {0};
    size_t count = 0;
    for (const struct method *const *family = method_families; *family; family++) {
        for (const struct method *method = *family; method->handle; method++, count++)
            check_method(method, &complaints);
    }
    ck_assert_msg(complaints.length == 0, "openrpc.json differs in %s", buffer_string(&complaints));
    ck_assert_uint_eq(json_array_size(json_at(openrpc(), "methods")), count);
}

TEST(the_document_describes_each_error_and_no_other)
{
    json_t *errors = json_at(openrpc(), "components.errors");
    for (enum fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        expect_json(json_at(errors, fault_kind_name(kind)), "{'code':%d,'data':{'kind':'%s'}}",
                    fault_kind_code(kind), fault_kind_name(kind));
    }
    ck_assert_uint_eq(json_object_size(errors), FAULT_KIND_COUNT);
}

/* Generators name their types by titles, so one title must not stand for two schemas. */
static void check_titles(json_t *schema, json_t *titles)
{
    if (json_object_get(schema, "$ref"))
        return;
    const char *title = string_at(schema, "title");
    ck_assert_msg(!json_object_get(titles, title), "two schemas have the title %s", title);
    json_object_set(titles, title, json_true());
    const char *key;
    json_t *part;
    json_object_foreach (json_object_get(schema, "properties"), key, part)
        check_titles(part, titles);
    if (json_object_get(schema, "items"))
        check_titles(json_at(schema, "items"), titles);
}

TEST(the_document_serves_generators)
{
    json_t *titles = json_parse(TEXT("{}"));
    const char *key;
    size_t index;
    json_t *part;
    json_object_foreach (json_at(openrpc(), "components.schemas"), key, part)
        check_titles(part, titles);
    json_array_foreach (json_at(openrpc(), "methods"), index, part) {
        check_titles(json_at(part, "result.schema"), titles);
        bool is_among_optional = false;
        for (size_t i = 0; i < json_array_size(json_at(part, "params")); i++) {
            json_t *param = json_array_get(json_at(part, "params"), i);
            const bool is_required = json_is_true(json_at(param, "required"));
            ck_assert_msg(!is_required || !is_among_optional, "%s follows an optional param",
                          json_show(param));
            is_among_optional = !is_required;
            check_titles(json_at(param, "schema"), titles);
        }
    }
}
