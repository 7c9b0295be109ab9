#include "proto/size.h"

#include "proto/decimal.h"
#include "proto/protocol.h"
#include "proto/reader.h"

bool size_parse(struct text text, int64_t *bytes, struct fault *fault)
{
    static const char *const units[][3] = {
        {"", "B", "B"}, {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}};
    struct decimal number;
    const bool has_number = decimal_read(&text, &number);
    read_spaces(&text);
    for (size_t power = 0; has_number && power < COUNT_OF(units); power++) {
        *bytes = decimal_times(&number, INT64_C(1) << 10 * power).whole;
        for (size_t i = 0; i < COUNT_OF(units[0]); i++)
            if (text_is_word(text, units[power][i]) && *bytes >= 1 && *bytes <= LIMIT_EXACT_INTEGER)
                return true;
    }
    return REFUSE_VALUE(fault, "give a size above zero, such as 65536, 512K, 64M or 2G");
}
