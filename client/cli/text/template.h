/* The templates of --format: text with {field}, {field.member} or {field:s} in it. Any other brace
 * is plain text, so a template can be JSON; {{field}} gives a literal {field}. */
#pragma once

#include "proto/buffer.h"

/* Complains of a field that no timer has. */
bool template_check(const char *template);

/* Appends the text. The template's own controls pass, as its author's; the timer's are escaped. */
void template_render(struct buffer *out, const char *template, struct text timer);
