/* Follows every link between the pages of the manual. */
#include <ctype.h>
#include <glob.h>
#include <libgen.h>
#include <unistd.h>

#include "tests/support/support.h"

/* As GitHub makes it: in lower case, with dashes for spaces, and no other punctuation. */
static const char *anchor_of(const char *heading)
{
    char *anchor = test_format("%.*s", (int)strcspn(heading, "\n"), heading);
    char *end = anchor;
    for (const char *at = anchor; *at; at++) {
        if (isalnum((unsigned char)*at) || strchr("-_ ", *at))
            *end++ = (char)(*at == ' ' ? '-' : tolower((unsigned char)*at));
    }
    *end = '\0';
    return anchor;
}

static bool has_anchor(const char *path, const char *anchor)
{
    for (const char *at = read_file(path, NULL); (at = strstr(at, "\n##")); at++) {
        if (strcmp(anchor_of(strchr(at, ' ') + 1), anchor) == 0)
            return true;
    }
    return false;
}

static bool leads_somewhere(const char *page, const char *link)
{
    const int file_length = (int)strcspn(link, "#");
    const char *path = file_length == 0 ? page
                                        : test_format("%s/%.*s", dirname(test_format("%s", page)),
                                                      file_length, link);
    return access(path, R_OK) == 0 &&
           (!link[file_length] || has_anchor(path, link + file_length + 1));
}

static int check_links(const char *page)
{
    int count = 0;
    for (const char *at = read_file(page, NULL); (at = strstr(at, "](")); at++, count++) {
        const char *link = test_format("%.*s", (int)strcspn(at + 2, ")"), at + 2);
        ck_assert_msg(strstr(link, "://") || leads_somewhere(page, link),
                      "%s has a dead link to %s", page, link);
    }
    return count;
}

TEST(every_link_leads_somewhere_and_the_readme_has_every_page)
{
    ck_assert_int_eq(chdir(source_root), 0);
    const char *readme = read_file("README.md", NULL);
    int links = check_links("README.md");
    glob_t pages;
    ck_assert_int_eq(glob("docs/*.md", 0, NULL, &pages), 0);
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *page = pages.gl_pathv[i];
        ck_assert_msg(strstr(readme, test_format("](%s)", page)), "the README lacks %s", page);
        links += check_links(page);
    }
    globfree(&pages);
    ck_assert_int_gt(links, 100);
}
