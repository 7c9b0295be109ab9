/* The protocol's version and its fixed limits. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

#define PROTOCOL_VERSION 1

#define LIMIT_NAME_BYTES 255
#define LIMIT_LINE_BYTES MIB
#define LIMIT_LINE_VALUES 65536
#define LIMIT_NESTING 2048
#define LIMIT_PAYLOAD_BYTES (64 * KIB)
#define LIMIT_RESULT_BYTES (8 * KIB)
#define LIMIT_PROGRESS_BYTES (8 * KIB)
#define LIMIT_HISTORY 1000
#define LIMIT_OVERLAP 64
#define LIMIT_LABELS 16
#define LIMIT_BACKLOG 10000
#define LIMIT_DESCRIPTION_BYTES KIB
#define LIMIT_SOURCE_BYTES (4 * KIB)
#define LIMIT_BATCH_REQUESTS 1000
#define LIMIT_BATCH_REPLY_BYTES (16 * MIB)
#define LIMIT_PAGE_BYTES MIB
#define LIMIT_PAGE_ITEMS 10000
#define LIMIT_WILDCARD_PATTERNS 1000
#define LIMIT_PREFETCH 1000
#define LIMIT_EXPRESSIONS 32
#define LIMIT_EXPRESSION_BYTES (32 * KIB) /* of a whole list, or an rrule */
#define LIMIT_RULE_DATES 1000
#define LIMIT_EXCLUDES 1000
#define LIMIT_EXCLUDE_BYTES (48 * KIB)
#define LIMIT_PREVIEW_COUNT 1000
#define LIMIT_UNREAD_REPLY_BYTES (16 * MIB)
#define LIMIT_CONNECTION_BUFFER_BYTES (64 * MIB)
#define LIMIT_USER_BUFFER_BYTES (256 * MIB)
#define LIMIT_RECENT_FIRINGS 10000
#define LIMIT_RECENT_BYTES (4 * MIB)

/* Ids, serials and counts stay exact in a client that reads every number as a double. */
#define LIMIT_EXACT_INTEGER ((INT64_C(1) << 53) - 1)

/* The group that failure reports are in. */
#define REPORT_GROUP_NAME "timerd-failure"

#define SYSTEM_SOCKET_PATH "/run/timerd/timerd.sock"
#define USER_SOCKET_NAME "timerd.sock"
